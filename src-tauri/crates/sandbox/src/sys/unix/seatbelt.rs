//! Turns a plan into a Seatbelt profile, in which the last rule that matches wins. It is tested on Linux too.

use std::{collections::BTreeSet, ffi::OsString, path::Path};

use crate::{AccessPlan, plan::Access};

pub const BASE: &str = include_str!("macos/base.sb");

/// The ports of common databases, notebooks, model servers and debuggers, which the user may start after the kernel.
const USUAL_PORTS: &[u16] = &[22, 80, 443, 1234, 2375, 3306, 5432, 5900, 6379, 8888, 8889, 9200, 9222, 11434, 27017];

/// The ports to close, given what `netstat -an -p tcp` printed.
pub fn ports_of_servers(table: &str) -> BTreeSet<u16> {
    let listening = table.lines().filter_map(|row| match row.split_whitespace().collect::<Vec<_>>()[..] {
        [_, _, _, local, _, "LISTEN", ..] => local.rsplit_once('.')?.1.parse().ok(),
        _ => None,
    });
    listening.chain(USUAL_PORTS.iter().copied()).collect()
}

/// The arguments for `sandbox-exec`. Paths are passed as parameters, so that no file name can be read as a rule.
pub fn arguments(plan: &AccessPlan, closed_ports: &BTreeSet<u16>) -> Vec<OsString> {
    let mut profile = BASE.to_owned();
    let mut arguments = Vec::new();
    let mut add = |path: &Path, rules: &str| {
        let name = format!("P{}", arguments.len() / 2);
        let mut definition = OsString::from(format!("{name}="));
        definition.push(path);
        arguments.extend(["-D".into(), definition]);
        profile += &rules.replace("PATH", &format!("(param \"{name}\")"));
        profile.push('\n');
    };
    for (path, access) in &plan.rules {
        let (read, write) = match access {
            Access::Hidden | Access::Closed => ("deny", "deny"),
            Access::Read => ("allow", "deny"),
            Access::Guarded | Access::Write => ("allow", "allow"),
        };
        // Metadata stays readable, or no path could be resolved through a hidden folder.
        let reading = format!("({read} file-read-data file-read-xattr (subpath PATH))");
        let sockets = format!("({write} network-bind network-outbound (subpath PATH))");
        add(path, &format!("{reading} ({write} file-write* file-link (subpath PATH)) {sockets}"));
    }
    for folder in plan.unmovable_folders() {
        add(folder, "(deny file-write-unlink (literal PATH))");
    }
    for port in closed_ports {
        profile += &format!("(deny network-outbound (remote ip \"localhost:{port}\"))\n");
    }
    arguments.extend(["-p".into(), profile.into()]);
    arguments
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ports_of_the_users_servers_are_closed() {
        let table = "Proto Recv-Q Send-Q  Local Address  Foreign Address  (state)
            tcp4 0 0  127.0.0.1.7001  *.*  LISTEN
            tcp6 0 0  ::1.7002  *.*  LISTEN
            tcp4 0 0  127.0.0.1.7003  127.0.0.1.7001  ESTABLISHED";
        let arguments = arguments(&AccessPlan::default(), &ports_of_servers(table));
        let is_closed = |port| arguments[1].to_string_lossy().contains(&format!("(remote ip \"localhost:{port}\")"));
        assert_eq!([7001, 7002, 7003, 5432].map(is_closed), [true, true, false, true]);
    }

    #[test]
    fn deeper_rules_come_later_and_names_stay_out_of_the_profile() {
        let rules = [("/data/work \")", Access::Write), ("/data", Access::Hidden)];
        let plan =
            AccessPlan { rules: rules.map(|(path, access)| (path.into(), access)).into(), ..AccessPlan::default() };
        let arguments = arguments(&plan, &BTreeSet::new());
        assert_eq!(arguments[..5], ["-D", "P0=/data", "-D", "P1=/data/work \")", "-p"]);
        let profile = arguments[5].to_string_lossy();
        let place = |rule: &str| profile.find(rule).unwrap();
        assert!(place("(deny file-write* file-link (subpath (param \"P0\")") < place("(allow file-write* file-link"));
        assert_eq!(profile.matches('(').count(), profile.matches(')').count());
    }
}
