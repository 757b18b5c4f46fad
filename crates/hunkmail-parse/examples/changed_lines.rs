//! Prints who changed how many lines of which files, for every change in an archive.
//!
//! `cargo run -p hunkmail-parse --example changed_lines -- data/demo`

use std::ops::ControlFlow;
use std::path::Path;

use hunkmail_parse::Record;

// Text from mail is printed in its debug form, so that no control character reaches the terminal.
fn main() {
    for path in std::env::args_os().skip(1) {
        hunkmail_parse::read_path(Path::new(&path), |outcome| {
            match outcome {
                Ok(record) => print_files(&record),
                Err(error) => eprintln!("{:?}", error.to_string()),
            }
            ControlFlow::Continue(())
        });
    }
}

fn print_files(record: &Record) {
    let author = record.author.label().unwrap_or("unknown");
    for file in &record.files {
        let path = &file.path;
        println!("{author:?} {path:?} +{} -{}", file.added, file.removed);
    }
}
