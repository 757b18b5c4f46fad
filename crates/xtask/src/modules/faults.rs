//! The two rules: no circle among the modules of a folder, and no parent that both uses its children
//! and is used by them.
//!
//! A folder counts as one module among its siblings. Any circle of files then breaks one of the rules,
//! in the nearest folder that holds them all.

use std::collections::BTreeSet;
use std::fmt;

use super::resolve::defining_module;
use super::tree::{ModulePath, ModuleTree, display};

pub struct Fault {
    pub headline: String,
    uses: Vec<Use>,
}

/// One module's use of another's items.
#[derive(Clone)]
struct Use {
    user: ModulePath,
    used: ModulePath,
    /// One of the paths that make it so.
    example: String,
}

/// A use, as the nearest folder that holds both of its modules sees it.
struct Edge<'a> {
    /// A child of the folder, or `None` for the folder's own module.
    from: Option<&'a str>,
    to: Option<&'a str>,
    cause: &'a Use,
}

pub fn find(tree: &ModuleTree) -> Vec<Fault> {
    let uses = uses(tree);
    let mut faults = Vec::new();
    for folder in tree.keys() {
        let edges = edges_in(folder, &uses);
        faults.extend(base_and_driver(folder, &edges));
        faults.extend(circles(&edges));
    }
    faults
}

fn uses(tree: &ModuleTree) -> Vec<Use> {
    let mut uses = Vec::new();
    for (user, module) in tree {
        let mut seen = BTreeSet::from([user.clone()]);
        for path in &module.used {
            if let Some(used) = defining_module(tree, user, path)
                && seen.insert(used.clone())
            {
                uses.push(Use {
                    user: user.clone(),
                    used,
                    example: path.join("::"),
                });
            }
        }
    }
    uses
}

fn edges_in<'a>(folder: &[String], uses: &'a [Use]) -> Vec<Edge<'a>> {
    let mut edges = Vec::new();
    for cause in uses {
        if !cause.user.starts_with(folder) || !cause.used.starts_with(folder) {
            continue;
        }
        let from = cause.user.get(folder.len()).map(String::as_str);
        let to = cause.used.get(folder.len()).map(String::as_str);
        if from != to {
            edges.push(Edge { from, to, cause });
        }
    }
    edges
}

fn base_and_driver(folder: &[String], edges: &[Edge]) -> Option<Fault> {
    let is_driver = edges.iter().any(|edge| edge.from.is_none());
    let is_base = edges.iter().any(|edge| edge.to.is_none());
    if !(is_driver && is_base) {
        return None;
    }
    let uses = edges
        .iter()
        .filter(|edge| edge.from.is_none() || edge.to.is_none())
        .map(|edge| edge.cause.clone());
    let name = display(folder);
    Some(Fault {
        headline: format!("{name} is both the base and the driver of its folder"),
        uses: uses.collect(),
    })
}

fn circles(edges: &[Edge]) -> Vec<Fault> {
    let mut circles = BTreeSet::new();
    for child in edges.iter().filter_map(|edge| edge.from) {
        let mut members = reached_from(child, edges);
        members.retain(|other| reached_from(other, edges).contains(child));
        if !members.is_empty() {
            circles.insert(members);
        }
    }

    let mut faults = Vec::new();
    for members in circles {
        let mut uses = Vec::new();
        for edge in edges {
            if let (Some(from), Some(to)) = (edge.from, edge.to)
                && members.contains(from)
                && members.contains(to)
            {
                uses.push(edge.cause.clone());
            }
        }
        let headline = format!("a circle of {}", Vec::from_iter(members).join(", "));
        faults.push(Fault { headline, uses });
    }
    faults
}

/// The siblings that `start` depends on, directly or not. It is among them if it lies on a circle.
fn reached_from<'a>(start: &'a str, edges: &[Edge<'a>]) -> BTreeSet<&'a str> {
    let mut reached = BTreeSet::new();
    let mut pending = vec![start];
    while let Some(child) = pending.pop() {
        for edge in edges {
            if edge.from == Some(child)
                && let Some(next) = edge.to
                && reached.insert(next)
            {
                pending.push(next);
            }
        }
    }
    reached
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}", self.headline)?;
        for Use {
            user,
            used,
            example,
        } in &self.uses
        {
            write!(
                out,
                "\n    {} uses {}: {example}",
                display(user),
                display(used)
            )?;
        }
        Ok(())
    }
}
