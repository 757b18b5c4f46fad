//! Reads a crate's files into a tree of modules, by following its `mod` lines.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Expr, Item, ItemMod, ItemUse, Lit, Meta, UseTree, Visibility};

use super::tree::{Module, ModuleTree, Segments, joined};

pub fn module_tree(root: &Path) -> Result<ModuleTree> {
    let folder = root.parent().context("a crate root lies in a folder")?;
    let mut tree = ModuleTree::new();
    add_module(&mut tree, &[], &items_of(root)?, folder)?;
    Ok(tree)
}

fn items_of(file: &Path) -> Result<Vec<Item>> {
    let failure = || format!("cannot read {}", file.display());
    let code = fs::read_to_string(file).with_context(failure)?;
    Ok(syn::parse_file(&code).with_context(failure)?.items)
}

/// `folder` is where the files of the module's children lie.
fn add_module(tree: &mut ModuleTree, path: &[String], items: &[Item], folder: &Path) -> Result<()> {
    let mut module = Module::default();
    for item in items {
        if let Item::Mod(child) = item {
            add_child(tree, path, child, folder)?;
            continue;
        }
        if let Some(name) = defined_name(item) {
            module.defined.insert(name.to_string());
        }
        module.visit_item(item);
    }
    tree.insert(path.to_vec(), module);
    Ok(())
}

fn add_child(
    tree: &mut ModuleTree,
    parent: &[String],
    child: &ItemMod,
    folder: &Path,
) -> Result<()> {
    if is_for_tests(child) {
        return Ok(());
    }
    let name = child.ident.to_string();
    let path = joined(parent, &name);
    if let Some(file) = path_attribute(child) {
        return add_module(tree, &path, &items_of(&folder.join(file))?, folder);
    }
    let folder = folder.join(&name);
    if let Some((_braces, items)) = &child.content {
        return add_module(tree, &path, items, &folder);
    }
    let mut file = folder.join("mod.rs");
    if !file.exists() {
        file = folder.with_extension("rs");
    }
    add_module(tree, &path, &items_of(&file)?, &folder)
}

/// The file of `#[path = "FILE"] mod name;`.
fn path_attribute(module: &ItemMod) -> Option<String> {
    for attribute in &module.attrs {
        if let Meta::NameValue(pair) = &attribute.meta
            && pair.path.is_ident("path")
            && let Expr::Lit(value) = &pair.value
            && let Lit::Str(file) = &value.lit
        {
            return Some(file.value());
        }
    }
    None
}

fn is_for_tests(module: &ItemMod) -> bool {
    module.attrs.iter().any(|attribute| match &attribute.meta {
        Meta::List(list) => list.path.is_ident("cfg") && list.tokens.to_string() == "test",
        _ => false,
    })
}

fn defined_name(item: &Item) -> Option<&syn::Ident> {
    match item {
        Item::Const(item) => Some(&item.ident),
        Item::Enum(item) => Some(&item.ident),
        Item::Fn(item) => Some(&item.sig.ident),
        Item::Macro(item) => item.ident.as_ref(),
        Item::Static(item) => Some(&item.ident),
        Item::Struct(item) => Some(&item.ident),
        Item::Trait(item) => Some(&item.ident),
        Item::Type(item) => Some(&item.ident),
        Item::Union(item) => Some(&item.ident),
        _ => None,
    }
}

/// One leaf of a `use` tree.
enum Import {
    Named { name: String, path: Segments },
    Glob(Segments),
}

fn imports(prefix: &[String], tree: &UseTree) -> Vec<Import> {
    match tree {
        UseTree::Path(step) => imports(&joined(prefix, &step.ident.to_string()), &step.tree),
        UseTree::Group(group) => {
            let branches = group.items.iter();
            branches.flat_map(|tree| imports(prefix, tree)).collect()
        }
        UseTree::Glob(_) => vec![Import::Glob(prefix.to_vec())],
        UseTree::Name(leaf) => {
            let path = leaf_path(prefix, &leaf.ident);
            let name = path.last().cloned().unwrap_or_default();
            vec![Import::Named { name, path }]
        }
        UseTree::Rename(leaf) => vec![Import::Named {
            name: leaf.rename.to_string(),
            path: leaf_path(prefix, &leaf.ident),
        }],
    }
}

fn leaf_path(prefix: &[String], leaf: &syn::Ident) -> Segments {
    if leaf == "self" {
        prefix.to_vec()
    } else {
        joined(prefix, &leaf.to_string())
    }
}

/// A macro's arguments have no grammar, so each run of names joined by `::` counts as a path.
fn paths_in(tokens: TokenStream) -> Vec<Segments> {
    let mut paths: Vec<Segments> = Vec::new();
    let mut punctuation = String::new();
    for token in tokens {
        match token {
            TokenTree::Punct(mark) => {
                punctuation.push(mark.as_char());
                continue;
            }
            TokenTree::Ident(name) => match paths.last_mut() {
                Some(path) if punctuation == "::" => path.push(name.to_string()),
                _ if punctuation == "." => {}
                _ => paths.push(vec![name.to_string()]),
            },
            TokenTree::Group(group) => paths.extend(paths_in(group.stream())),
            TokenTree::Literal(_) => {}
        }
        punctuation.clear();
    }
    paths
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &ItemUse) {
        let is_private = matches!(item.vis, Visibility::Inherited);
        for import in imports(&[], &item.tree) {
            let used = match import {
                Import::Named { name, path } => {
                    self.imports.insert(name, path.clone());
                    path
                }
                Import::Glob(path) => {
                    self.globs.push(path.clone());
                    joined(&path, "*")
                }
            };
            if is_private {
                self.used.insert(used);
            }
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        let names = path.segments.iter().map(|step| step.ident.to_string());
        self.used.insert(names.collect());
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_path(&call.path);
        self.used.extend(paths_in(call.tokens.clone()));
    }
}
