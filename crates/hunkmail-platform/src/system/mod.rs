//! The calls of the system that hunkmail is built for. macOS is a Unix.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

#[cfg(test)]
mod tests {
    use std::fs::{self, File};
    use std::io::ErrorKind;

    use super::*;

    #[test]
    fn a_held_file_can_be_read_and_is_removed_only_once_it_is_closed() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("draft");
        let file = File::create(&path).unwrap();
        hold(&file).unwrap();
        file.write_all_at(b"lamp", 2).unwrap();
        remove_unless_held(&path);

        let reader = File::open(&path).unwrap();
        let mut bytes = [0; 3];
        reader.read_exact_at(&mut bytes, 3).unwrap();
        assert_eq!(&bytes, b"amp");
        let past_the_end = reader.read_exact_at(&mut bytes, 4).unwrap_err();
        assert_eq!(past_the_end.kind(), ErrorKind::UnexpectedEof);

        drop((file, reader));
        remove_unless_held(&path);
        assert!(!fs::exists(path).unwrap());
    }
}
