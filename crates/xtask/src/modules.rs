//! Checks that the modules of a crate import one way.
//!
//! syn reads each file's `use` lines, and petgraph finds the circles. Among its siblings a folder
//! counts as one module, so any circle of files shows in the nearest folder that holds them all.
//! Tests beside the code are left out, since they may use anything.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;
use syn::{Item, UseTree, Visibility};
use walkdir::WalkDir;

/// The names in a path such as `mail::mime::Part`.
type Names = Vec<String>;

/// The `use` lines of each file, by its module's path from the crate root.
type Modules = BTreeMap<Names, Vec<Import>>;

struct Import {
    path: Names,
    /// A `pub use` only passes a name on: whoever imports it depends on the file that defines it.
    is_passed_on: bool,
}

/// Prints each fault in the crates whose root files lie in these folders.
pub fn check(folders: &[PathBuf]) -> Result<()> {
    let mut is_sound = true;
    for folder in folders {
        for fault in faults(&read_modules(folder)?) {
            println!("{}: {fault}", folder.display());
            is_sound = false;
        }
    }
    ensure!(is_sound, "modules must import one way");
    Ok(())
}

fn read_modules(folder: &Path) -> Result<Modules> {
    let mut modules = Modules::new();
    for entry in WalkDir::new(folder) {
        let file = entry?.into_path();
        if file.extension() != Some("rs".as_ref()) || file.ends_with("tests.rs") {
            continue;
        }
        let mut module = Names::new();
        for name in &file.strip_prefix(folder)?.with_extension("") {
            module.push(name.to_string_lossy().into_owned());
        }
        module.pop_if(|name| matches!(name.as_str(), "mod" | "lib" | "main"));

        let code = syn::parse_file(&fs::read_to_string(&file)?);
        let mut imports = Vec::new();
        for item in code.with_context(|| file.display().to_string())?.items {
            if let Item::Use(item) = item {
                let is_passed_on = !matches!(item.vis, Visibility::Inherited);
                for path in paths_in(&item.tree, module.clone()) {
                    imports.push(Import { path, is_passed_on });
                }
            }
        }
        modules.insert(module, imports);
    }
    ensure!(!modules.is_empty(), "{} has no code", folder.display());
    Ok(modules)
}

/// Each leaf of a `use` tree, as a path from the crate root.
fn paths_in(tree: &UseTree, mut path: Names) -> Vec<Names> {
    match tree {
        UseTree::Path(step) => {
            match step.ident.to_string().as_str() {
                "crate" => path.clear(),
                "super" => drop(path.pop()),
                "self" => {}
                name => path.push(name.into()),
            }
            return paths_in(&step.tree, path);
        }
        UseTree::Group(group) => {
            let branches = group.items.iter();
            return branches
                .flat_map(|tree| paths_in(tree, path.clone()))
                .collect();
        }
        UseTree::Name(leaf) => path.push(leaf.ident.to_string()),
        UseTree::Rename(leaf) => path.push(leaf.ident.to_string()),
        UseTree::Glob(_) => {}
    }
    vec![path]
}

/// The file that defines what the path names. For another crate's item, that is the importing file.
fn defining_module<'a>(modules: &'a Modules, path: &'a [String]) -> &'a [String] {
    for length in (0..=path.len()).rev() {
        let (module, rest) = path.split_at(length);
        let Some(imports) = modules.get(module) else {
            continue;
        };
        for import in imports {
            if import.is_passed_on && import.path.last() == rest.first() && import.path != path {
                return defining_module(modules, &import.path);
            }
        }
        return module;
    }
    &[]
}

fn faults(modules: &Modules) -> Vec<String> {
    // Between the children of one folder, or between a child and the folder's own file.
    let mut graph = DiGraphMap::<&[String], ()>::new();
    for (user, imports) in modules {
        for import in imports.iter().filter(|import| !import.is_passed_on) {
            let used = defining_module(modules, &import.path);
            let shared = user.iter().zip(used).take_while(|(a, b)| a == b).count();
            let from = user.get(..=shared).unwrap_or(user);
            let to = used.get(..=shared).unwrap_or(used);
            if from != to {
                graph.add_edge(from, to, ());
            }
        }
    }

    let mut faults = Vec::new();
    for folder in graph.nodes() {
        let is_child = |other: &[String]| other.len() > folder.len();
        let mut users = graph.neighbors_directed(folder, petgraph::Incoming);
        if graph.neighbors(folder).any(is_child) && users.any(is_child) {
            let name = folder.join("::");
            faults.push(format!("crate::{name} uses its children, and they use it"));
        }
    }
    for circle in tarjan_scc(&graph) {
        let mut names: Vec<String> = circle.iter().map(|module| module.join("::")).collect();
        names.sort();
        if names.len() > 1 {
            faults.push(format!("a circle of {}", names.join(", ")));
        }
    }
    faults
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The faults of a crate in whose listing `== NAME` starts each file.
    fn faults_in(listing: &str) -> Vec<String> {
        let folder = tempfile::tempdir().unwrap();
        for file in listing.split("== ").skip(1) {
            let (name, code) = file.split_once(' ').unwrap();
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, code).unwrap();
        }
        faults(&read_modules(folder.path()).unwrap())
    }

    #[test]
    fn every_way_to_import_closes_a_circle() {
        for (code, is_circle) in [
            ("use crate::b::low::B;", true),
            ("use super::b::{low::B as Other};", true),
            ("use crate::b::{self, *};", true),
            ("use crate::B;", true),
            ("use other::b::B;", false),
            ("#[cfg(test)] mod tests { use crate::B; }", false),
        ] {
            let found = faults_in(&format!(
                "== lib.rs pub use b::low::B; == a.rs {code} == top.rs use crate::a::A;
                 == b/mod.rs == b/low.rs == b/high.rs use crate::a::A;"
            ));
            assert_eq!(found == ["a circle of a, b"], is_circle, "{code}");
            assert_eq!(found.is_empty(), !is_circle, "{code}");
        }
    }

    #[test]
    fn a_parent_is_a_base_or_a_driver_but_not_both() {
        let with = |parent: &str, child: &str| {
            faults_in(&format!(
                "== lib.rs == mail/mod.rs {parent} == mail/page.rs == mail/mime.rs {child}"
            ))
        };
        let (drives, builds_on) = ("use page::read;", "use super::Mail;");
        assert!(with(drives, "").is_empty());
        assert!(with("", builds_on).is_empty());
        let both = "crate::mail uses its children, and they use it";
        assert_eq!(with(drives, builds_on), [both]);
    }
}
