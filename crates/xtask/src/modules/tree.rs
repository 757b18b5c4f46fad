//! What the check knows of a crate: its modules, and the names that each defines and uses.

use std::collections::{BTreeMap, BTreeSet};

/// A path as it is written, such as `super::mime::Part`.
pub type Segments = Vec<String>;

/// A module's path from the crate root, which itself has no segment.
pub type ModulePath = Vec<String>;

pub type ModuleTree = BTreeMap<ModulePath, Module>;

#[derive(Default)]
pub struct Module {
    /// The names of its own items.
    pub defined: BTreeSet<String>,
    /// What `use` brings in, under the name that it has here.
    pub imports: BTreeMap<String, Segments>,
    /// The `a::b` of each `use a::b::*`.
    pub globs: Vec<Segments>,
    /// The paths that its code relies on. A `pub use` only passes a name on, and is not among them.
    pub used: BTreeSet<Segments>,
}

pub fn joined(path: &[String], name: &str) -> Vec<String> {
    let mut longer = path.to_vec();
    longer.push(name.to_string());
    longer
}

pub fn display(module: &[String]) -> String {
    if module.is_empty() {
        "the crate root".to_string()
    } else {
        module.join("::")
    }
}
