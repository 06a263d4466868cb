//! Turns a plan into a Seatbelt profile, in which the last rule that matches wins. It is tested on Linux too.

use std::{ffi::OsString, path::Path};

use crate::sandbox::{Access, Plan};

pub const BASE: &str = include_str!("macos/base.sb");

/// For `sandbox-exec`. Paths are parameters, so no name can be read as a rule.
pub fn arguments(plan: &Plan) -> Vec<OsString> {
    let (mut profile, mut arguments) = (BASE.to_owned(), Vec::new());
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
            Access::Hidden => ("deny", "deny"),
            Access::Read | Access::Frozen => ("allow", "deny"),
            Access::Write => ("allow", "allow"),
        };
        // Metadata stays readable, or no path could be resolved through a hidden folder.
        let reading = format!("({read} file-read-data file-read-xattr (subpath PATH))");
        let sockets = format!("({write} network-bind network-outbound (subpath PATH))");
        add(path, &format!("{reading} ({write} file-write* file-link (subpath PATH)) {sockets}"));
    }
    for folder in plan.pinned() {
        add(folder, "(deny file-write-unlink (literal PATH))");
    }
    arguments.extend(["-p".into(), profile.into()]);
    arguments
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn deeper_rules_come_later_and_names_stay_out_of_the_profile() {
        let rules = [("/data/work \")", Access::Write), ("/data", Access::Hidden)];
        let plan = Plan { rules: rules.map(|(path, access)| (path.into(), access)).into(), ..Plan::default() };
        let arguments = arguments(&plan);
        assert_eq!(arguments[..5], ["-D", "P0=/data", "-D", "P1=/data/work \")", "-p"]);
        let profile = arguments[5].to_string_lossy();
        let place = |rule: &str| profile.find(rule).unwrap();
        assert!(place("(deny file-write* file-link (subpath (param \"P0\")") < place("(allow file-write* file-link"));
        assert_eq!(profile.matches('(').count(), profile.matches(')').count());
    }
}
