//! The manual says what the program does.

use std::fs;
use std::path::PathBuf;

use crate::support::{Sandbox, files_under, in_repository, tools};

/// A `$` line of a `console` block, and the lines below it.
struct Example {
    page: PathBuf,
    command: String,
    shown: String,
}

fn read(path: &str) -> String {
    fs::read_to_string(in_repository(path)).unwrap()
}

fn examples() -> Vec<Example> {
    let mut pages = files_under(&in_repository("docs"));
    pages.retain(|page| page.extension().is_some_and(|extension| extension == "md"));
    pages.push(in_repository("README.md"));

    let mut examples = Vec::new();
    for page in pages {
        let text = fs::read_to_string(&page).unwrap();
        for rest in text.split("```console").skip(1) {
            let (block, _) = rest.split_once("```").unwrap();
            for example in block.split("\n$ ").skip(1) {
                let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
                examples.push(Example {
                    page: page.clone(),
                    command: command.into(),
                    shown: shown.into(),
                });
            }
        }
    }
    examples
}

#[test]
fn every_console_example_prints_what_it_shows() {
    if !tools::available(&[tools::SHELL]) {
        return;
    }
    let sandbox = Sandbox::demo();
    let examples = examples();
    assert!(examples.len() >= 10);
    for Example {
        page,
        command,
        shown,
    } in examples
    {
        if command.contains("| jq") && !tools::available(&[tools::JQ]) {
            continue;
        }
        let printed = sandbox.shell(&format!("exec 2>&1; {command}")).out;
        let page = page.display();
        assert_eq!(printed.trim_end(), shown.trim_end(), "{page}: {command}");
    }
}

#[test]
fn the_query_reference_has_the_table_of_fields() {
    let reference = read("docs/queries.md");
    for field in hunkmail_query::FIELDS {
        let aliases: Vec<String> = field
            .aliases
            .iter()
            .map(|alias| format!("`{alias}:`"))
            .collect();
        let aliases = aliases.join(" ");
        let row = format!("| `{}:` | {aliases} | {} |", field.name, field.help());
        assert!(reference.contains(&row), "docs/queries.md lacks:\n{row}");
    }
}

#[test]
fn every_json_field_is_documented() {
    let reference = read("docs/json.md");
    let sandbox = Sandbox::demo();
    let record = sandbox.show("r42");
    let file = &record["files"][0];
    let hit = sandbox.search("added:is_night").remove(0);
    let objects = [
        &record,
        file,
        &file["hunks"][0],
        &record["links"][0],
        &hit,
        &hit["matches"][0],
        &sandbox.status(),
    ];
    for object in objects {
        for key in object.as_object().unwrap().keys() {
            let is_documented = reference.contains(&format!("`{key}`"));
            assert!(is_documented, "docs/json.md lacks {key}");
        }
    }
}
