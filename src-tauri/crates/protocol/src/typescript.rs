//! The API's types in TypeScript, for the UI.

use std::{collections::BTreeMap, fmt::Write};

use ts_rs::{Config, TS, TypeVisitor};

use crate::{Error, Event, commands};

/// The text of `ui/src/shared/api/bindings.ts`.
pub fn typescript() -> String {
    let config = Config::new().with_large_int("number");
    let mut declarations = Declarations { config, types: BTreeMap::new(), commands: String::new() };
    commands::declare(&mut declarations);
    declarations.visit::<Event>();
    declarations.visit::<Error>();

    let types: String = declarations.types.into_values().collect();
    let text = format!(
        "// Generated from the protocol crate. To update: UPDATE_BINDINGS=1 cargo test -p assay-protocol\n\n\
         {types}export type Commands = {{\n{}}};\n",
        declarations.commands
    );
    text.lines().flat_map(|line| [line.trim_end(), "\n"]).collect()
}

pub(crate) struct Declarations {
    config: Config,
    types: BTreeMap<String, String>,
    commands: String,
}

impl Declarations {
    pub(crate) fn command<P: TS + 'static, R: TS + 'static>(&mut self, name: &str, doc: &str) {
        self.visit::<P>();
        self.visit::<R>();
        if !doc.is_empty() {
            let _ = writeln!(self.commands, "  /**{doc} */");
        }
        let params = P::name(&self.config);
        let reply = R::name(&self.config);
        let _ = writeln!(self.commands, "  {name}: {{ params: {params}; reply: {reply} }};");
    }
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        T::visit_generics(self);
        // Built-in types have no file of their own, and need no declaration.
        if T::output_path().is_none() || self.types.contains_key(&T::ident(&self.config)) {
            return;
        }
        let declaration = format!("{}export {}\n\n", T::docs().unwrap_or_default(), T::decl(&self.config));
        self.types.insert(T::ident(&self.config), declaration);
        T::visit_dependencies(self);
    }
}
