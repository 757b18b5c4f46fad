//! Mails that ask for as much memory or time as their size allows. The tests read them under a cap
//! on memory, and the benchmark measures them.
//!
//! Each has the Message-ID `1@example.org`. Its lines have the word `a`, and its files are in the
//! folder `d`.

mod commits;
mod files;
mod lines;
mod parts;
mod pieces;

/// One way to be extreme.
pub struct Shape {
    /// What it has many of, or a long one of.
    pub name: &'static str,
    /// A mail of about so many bytes. It is shorter where more would pass a limit on a count.
    pub write: fn(usize) -> String,
}

const fn shape(name: &'static str, write: fn(usize) -> String) -> Shape {
    Shape { name, write }
}

/// Every shape.
pub const SHAPES: &[Shape] = &[
    shape("empty lines", lines::empty),
    shape("added lines", lines::added),
    shape("replaced lines", lines::replaced),
    shape("lines below a diff", lines::stray),
    shape("one line", lines::long),
    shape("one title", lines::long_title),
    shape("control characters", lines::control_characters),
    shape("different words", lines::different_words),
    shape("lines under a long path", lines::under_long_path),
    shape("hunks", lines::hunks),
    shape("flattened lines", lines::flattened),
    shape("shown files", files::shown),
    shape("listed files", files::listed),
    shape("names on one line", files::names_on_one_line),
    shape("files in a long folder", files::in_long_folder),
    shape("deep paths", files::deep),
    shape("chained renames", files::chained_renames),
    shape("shortened diffstat rows", files::shortened_rows),
    shape("rows for one long path", files::rows_for_long_path),
    shape("flattened files", files::flattened),
    shape("commits", commits::with_diffs),
    shape("commits that rename", commits::renaming),
    shape("commits under long headers", commits::under_long_headers),
    shape("commits of a long project", commits::of_long_project),
    shape("Fixes trailers", commits::fixes_trailers),
    shape("MIME parts", parts::tiny),
    shape("headers of a part", parts::with_many_headers),
    shape("attached diffs", parts::diffs_of_notice),
    shape("attached patches", parts::patches),
    shape("digested mails", parts::digest),
    shape("nested mails", parts::nested),
];
