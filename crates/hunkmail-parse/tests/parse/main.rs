//! The parser, tested through its public API on the files in `tests/fixtures`.

mod containers;
mod dialects;
mod hard_mail;
mod mangled;
mod saved_forms;

use std::fs;
use std::path::Path;

use hunkmail_parse::Record;

/// The files of a fixture folder, by name without the extension.
fn fixtures(folder: &str) -> Vec<(String, Vec<u8>)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/fixtures")
        .join(folder);
    let mut paths: Vec<_> = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    paths.sort();
    assert!(!paths.is_empty());
    paths
        .iter()
        .map(|path| {
            (
                path.file_stem().unwrap().to_str().unwrap().into(),
                fs::read(path).unwrap(),
            )
        })
        .collect()
}

fn all_fixtures() -> Vec<(String, Vec<u8>)> {
    [fixtures("dialects"), fixtures("hard")].concat()
}

fn parse(name: &str, bytes: &[u8]) -> Vec<Record> {
    hunkmail_parse::parse_mail(bytes).unwrap_or_else(|error| panic!("{name}: {error}"))
}
