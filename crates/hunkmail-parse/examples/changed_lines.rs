//! Prints who changed how many lines of which files, for every change in an archive.
//!
//! `cargo run -p hunkmail-parse --example changed_lines -- data/demo`

use std::ops::ControlFlow;
use std::path::PathBuf;

fn main() {
    for path in std::env::args_os().skip(1).map(PathBuf::from) {
        hunkmail_parse::read_path(&path, |record| {
            match record {
                Ok(record) => {
                    let author = record.author.label().unwrap_or("unknown");
                    for file in &record.files {
                        // Debug form, so that control characters in a mail do not reach the terminal.
                        println!(
                            "{author:?} {:?} +{} -{}",
                            file.path, file.added, file.removed
                        );
                    }
                }
                Err(error) => eprintln!("{:?}", error.to_string()),
            }
            ControlFlow::Continue(())
        });
    }
}
