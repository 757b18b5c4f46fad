//! The manual says what the program does.

use std::fs;

use crate::support::{Sandbox, files_under, in_repository};

fn read(path: &str) -> String {
    fs::read_to_string(in_repository(path)).unwrap()
}

/// In a `console` block, each `$` line is run on the demo, and must print the lines below it.
#[test]
fn every_console_example_prints_what_it_shows() {
    let sandbox = Sandbox::demo();
    let mut examples = 0;
    for page in files_under(&in_repository("docs"))
        .into_iter()
        .chain([in_repository("README.md")])
    {
        let text = String::from_utf8_lossy(&fs::read(&page).unwrap()).into_owned();
        for block in text
            .split("```console")
            .skip(1)
            .map(|rest| rest.split("```").next().unwrap())
        {
            for (command, shown) in block
                .split("\n$ ")
                .skip(1)
                .map(|example| example.split_once('\n').unwrap())
            {
                let printed = sandbox.shell(&format!("{command} 2>&1")).out;
                assert_eq!(
                    printed.trim_end(),
                    shown.trim_end(),
                    "{}: {command}",
                    page.display()
                );
                examples += 1;
            }
        }
    }
    assert!(examples >= 10);
}

#[test]
fn the_query_reference_has_the_table_of_fields() {
    let reference = read("docs/queries.md");
    for field in hunkmail_query::FIELDS {
        let aliases: Vec<_> = field
            .aliases
            .iter()
            .map(|alias| format!("`{alias}:`"))
            .collect();
        let row = format!(
            "| `{}:` | {} | {} |",
            field.name,
            aliases.join(" "),
            field.help
        );
        assert!(reference.contains(&row), "docs/queries.md lacks:\n{row}");
    }
}

#[test]
fn every_json_field_is_documented() {
    let (sandbox, reference) = (Sandbox::demo(), read("docs/json.md"));
    let (record, hit) = (
        sandbox.show("r42"),
        sandbox.search("added:is_night").remove(0),
    );
    let status = sandbox
        .run(&["status", "--format=json"])
        .ok()
        .json_lines()
        .remove(0);
    let file = &record["files"][0];
    for object in [
        &record,
        file,
        &file["hunks"][0],
        &record["links"][0],
        &hit,
        &hit["matches"][0],
        &status,
    ] {
        for key in object.as_object().unwrap().keys() {
            assert!(
                reference.contains(&format!("`{key}`")),
                "docs/json.md lacks {key}"
            );
        }
    }
}
