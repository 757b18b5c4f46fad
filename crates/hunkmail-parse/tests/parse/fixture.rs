//! Loads the files in `tests/fixtures`, and has the few steps that several tests share.

use std::fs;
use std::io::Write;
use std::path::Path;

use hunkmail_parse::Record;

#[derive(Clone)]
pub struct Fixture {
    /// The file's name without its extension.
    pub name: String,
    pub bytes: Vec<u8>,
}

impl Fixture {
    /// The files of one folder, by name.
    pub fn in_folder(folder: &str) -> Vec<Fixture> {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
        let mut fixtures = Vec::new();
        for entry in fs::read_dir(root.join(folder)).unwrap() {
            let path = entry.unwrap().path();
            fixtures.push(Fixture {
                name: path.file_stem().unwrap().to_str().unwrap().into(),
                bytes: fs::read(&path).unwrap(),
            });
        }
        assert!(!fixtures.is_empty());
        fixtures.sort_by(|a, b| a.name.cmp(&b.name));
        fixtures
    }

    pub fn named(folder: &str, name: &str) -> Fixture {
        let mut fixtures = Fixture::in_folder(folder).into_iter();
        fixtures.find(|fixture| fixture.name == name).unwrap()
    }

    pub fn all() -> Vec<Fixture> {
        ["dialects", "hard", "logs"]
            .map(Fixture::in_folder)
            .concat()
    }

    pub fn records(&self) -> Vec<Record> {
        match hunkmail_parse::parse_mail(&self.bytes) {
            Ok(records) => records,
            Err(error) => panic!("{}: {error}", self.name),
        }
    }

    pub fn only_record(&self) -> Record {
        let mut records = self.records();
        assert_eq!(records.len(), 1, "{}", self.name);
        records.remove(0)
    }
}

pub fn only_record(text: &str) -> Record {
    let mut records = hunkmail_parse::parse_mail(text.as_bytes()).unwrap();
    assert_eq!(records.len(), 1, "{text}");
    records.remove(0)
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}
