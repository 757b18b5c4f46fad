//! Finds the module that defines what a path names, through imports and re-exports.

use super::tree::{ModulePath, ModuleTree, joined};

/// Ends the search where an import leads back to itself, as `use regex::regex` does.
const MOST_IMPORTS_FOLLOWED: usize = 6;

/// `None` if `path`, written in `from`, names a module, a local variable or another crate's item.
pub fn defining_module(tree: &ModuleTree, from: &[String], path: &[String]) -> Option<ModulePath> {
    resolve(tree, from, path, MOST_IMPORTS_FOLLOWED)
}

fn resolve(
    tree: &ModuleTree,
    from: &[String],
    path: &[String],
    imports_left: usize,
) -> Option<ModulePath> {
    let (name, rest) = path.split_first()?;
    match name.as_str() {
        "crate" => return resolve(tree, &[], rest, imports_left),
        "self" => return resolve(tree, from, rest, imports_left),
        "super" => {
            let (_own_name, parent) = from.split_last()?;
            return resolve(tree, parent, rest, imports_left);
        }
        "*" => return Some(from.to_vec()),
        _ => {}
    }

    // A function may share its name with a module. Only the module can have more after it.
    let child = joined(from, name);
    if !rest.is_empty() && tree.contains_key(&child) {
        return resolve(tree, &child, rest, imports_left);
    }
    let module = &tree[from];
    if module.defined.contains(name) {
        return Some(from.to_vec());
    }

    let imports_left = imports_left.checked_sub(1)?;
    if let Some(imported) = module.imports.get(name) {
        return resolve(tree, from, &[imported, rest].concat(), imports_left);
    }
    for glob in &module.globs {
        if let Some(found) = resolve(tree, from, &[glob, path].concat(), imports_left) {
            return Some(found);
        }
    }
    None
}
