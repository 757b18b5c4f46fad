//! Checks that the modules of a crate depend one way.
//!
//! `cargo modules --acyclic` does not serve: it looks for a circle among all items before it applies
//! any filter, so two types of one file that name each other fail it. It also builds rust-analyzer.
//!
//! This check reads names, not types. It does not see a call of a method that another file defines,
//! and it leaves out `#[cfg(test)]` modules.

mod faults;
mod read;
mod resolve;
mod tree;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

/// Prints each fault in the library, the binary and the tests of each crate.
pub fn check(crates: &[PathBuf]) -> Result<()> {
    let mut root_count = 0;
    let mut fault_count = 0;
    for folder in crates {
        for root in roots(folder)? {
            root_count += 1;
            for fault in faults::find(&read::module_tree(&root)?) {
                fault_count += 1;
                println!("{}: {fault}", root.display());
            }
        }
    }
    ensure!(root_count > 0, "none of these folders holds a crate");
    ensure!(fault_count == 0, "modules must depend one way");
    println!("The modules of {root_count} programs and libraries depend one way.");
    Ok(())
}

/// The files at which a tree of modules starts.
fn roots(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut roots = vec![folder.join("src/lib.rs"), folder.join("src/main.rs")];
    let tests = folder.join("tests");
    if tests.is_dir() {
        for entry in tests.read_dir()? {
            roots.push(entry?.path().join("main.rs"));
        }
    }
    roots.retain(|root| root.is_file());
    Ok(roots)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    /// A crate from a listing in which `== NAME` starts each file of `src/`.
    fn write_crate(listing: &str) -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        for file in listing.split("== ").skip(1) {
            let (name, code) = file.split_once(char::is_whitespace).unwrap();
            let path = folder.path().join("src").join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, code).unwrap();
        }
        folder
    }

    fn headlines(listing: &str) -> Vec<String> {
        let folder = write_crate(listing);
        let tree = read::module_tree(&folder.path().join("src/lib.rs")).unwrap();
        let faults = faults::find(&tree);
        faults.into_iter().map(|fault| fault.headline).collect()
    }

    /// `b` uses `a`, so any use of `b` in `a` closes a circle.
    fn crate_where_a_has(code: &str) -> String {
        format!(
            "== lib.rs mod a; mod b; pub use b::B as Exported; pub use b::*;
             == a.rs pub struct A; {code}
             == b.rs use crate::a::A; pub struct B; pub fn run() {{}}"
        )
    }

    #[test]
    fn every_way_to_name_an_item_closes_a_circle() {
        for code in [
            "use crate::b::B;",
            "use super::b::{B as Other};",
            "use crate::b::*;",
            "use crate::Exported;",
            "use crate::run;",
            "use crate::b; fn f() { b::run() }",
            "use crate::b::{self as other}; fn f() { other::run() }",
            "pub use crate::b::B; fn f(_: B) {}",
            "fn f() { use crate::b::run; }",
            "fn f(_: Vec<crate::b::B>) {}",
            "fn f() { assert!(g((crate::b::run(), 1))) }",
            "mod inner { use super::super::b::B; }",
        ] {
            let found = headlines(&crate_where_a_has(code));
            assert_eq!(found, ["a circle of a, b"], "{code}");
        }
    }

    #[test]
    fn what_only_looks_like_a_use_closes_no_circle() {
        for code in [
            "",
            "use other::b::B;",
            "use regex::regex; fn f() { regex() }",
            "fn f(b: u8) -> u8 { b }",
            "/// See [`crate::b::B`].\nfn f() {}",
            "#[cfg(test)] mod tests { use crate::b::B; }",
        ] {
            assert!(headlines(&crate_where_a_has(code)).is_empty(), "{code}");
        }
    }

    #[test]
    fn a_long_circle_is_named_once_and_without_its_bystanders() {
        let found = headlines(
            "== lib.rs mod a; mod b; mod c; mod top;
             == a.rs use crate::b::B; pub struct A;
             == b.rs use crate::c::C; pub struct B;
             == c.rs use crate::a::A; pub struct C;
             == top.rs use crate::a::A;",
        );
        assert_eq!(found, ["a circle of a, b, c"]);
    }

    #[test]
    fn a_module_is_read_from_the_file_that_its_attribute_names() {
        let found = headlines(
            r#"== lib.rs mod a; #[path = "other/place.rs"] mod b;
               == a.rs use crate::b::B; pub struct A;
               == other/place.rs use crate::a::A; pub struct B;"#,
        );
        assert_eq!(found, ["a circle of a, b"]);
    }

    #[test]
    fn two_folders_must_not_use_each_other() {
        let found = headlines(
            "== lib.rs mod a; mod b;
             == a/mod.rs pub mod low; mod high;
             == a/low.rs pub struct A;
             == a/high.rs use crate::b::low::B;
             == b.rs pub mod low; mod high;
             == b/low.rs pub struct B;
             == b/high.rs use crate::a::low::A;",
        );
        assert_eq!(found, ["a circle of a, b"]);
    }

    #[test]
    fn a_parent_is_a_base_or_a_driver_but_not_both() {
        let with = |parent: &str, child: &str| {
            headlines(&format!(
                "== lib.rs mod mail;
                 == mail/mod.rs mod mime; mod page; pub use page::read; pub struct Mail; {parent}
                 == mail/mime.rs {child}
                 == mail/page.rs pub fn read() {{}}"
            ))
        };
        let (drives, builds_on) = ("fn f() { page::read() }", "use super::Mail;");
        assert!(with(drives, "").is_empty());
        assert!(with("", builds_on).is_empty());
        assert_eq!(
            with(drives, builds_on),
            ["mail is both the base and the driver of its folder"]
        );
    }

    #[test]
    fn the_check_fails_on_a_fault_a_missing_file_or_no_crate() {
        let passes = |listing: &str| check(&[write_crate(listing).path().into()]).is_ok();
        assert!(passes(&crate_where_a_has("")));
        assert!(!passes(&crate_where_a_has("use crate::b::B;")));
        assert!(!passes("== lib.rs mod absent;"));
        assert!(!passes(""));
    }
}
