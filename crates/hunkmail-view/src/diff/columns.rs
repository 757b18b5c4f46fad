//! Lays a hunk out in two columns: old on the left, new on the right.

use super::paint::PaintedLine;

/// The left cell and the right one.
type SideBySideRow<'l, 'a> = [Option<&'l PaintedLine<'a>>; 2];

/// The rows of a two-column view, in which partners are level with each other.
pub fn side_by_side<'l, 'a>(lines: &'l [PaintedLine<'a>]) -> Vec<SideBySideRow<'l, 'a>> {
    let mut table = RowBuilder {
        lines,
        rows: Vec::new(),
    };
    // The positions of the changed lines since the last unchanged one.
    let mut left = Vec::new();
    let mut right = Vec::new();
    for (position, painted) in lines.iter().enumerate() {
        match painted.line.marker {
            '-' => left.push(position),
            '+' => right.push(position),
            // `\ No newline at end of file` is about the line above it.
            '\\' if right.is_empty() && !left.is_empty() => left.push(position),
            '\\' => right.push(position),
            _ => {
                table.add_change(&left, &right);
                left.clear();
                right.clear();
                table.add_rows(&[position], &[position]);
            }
        }
    }
    table.add_change(&left, &right);
    table.rows
}

/// The indexes in their hunk of a row's lines. An unchanged line fills both cells.
pub fn indexes_in_row(row: SideBySideRow) -> Vec<usize> {
    let mut indexes = Vec::from_iter(row.iter().flatten().map(|painted| painted.index));
    indexes.dedup();
    indexes
}

struct RowBuilder<'l, 'a> {
    lines: &'l [PaintedLine<'a>],
    rows: Vec<SideBySideRow<'l, 'a>>,
}

impl RowBuilder<'_, '_> {
    /// Each pair of partners gets a row, and the lines between two pairs share rows from the top.
    fn add_change(&mut self, left: &[usize], right: &[usize]) {
        let mut left_done = 0;
        let mut right_done = 0;
        for (in_left, &removed) in left.iter().enumerate() {
            if let Some(added) = self.lines[removed].partner
                && let Ok(skipped) = right[right_done..].binary_search(&added)
            {
                let in_right = right_done + skipped;
                self.add_rows(&left[left_done..in_left], &right[right_done..in_right]);
                self.add_rows(&[removed], &[added]);
                left_done = in_left + 1;
                right_done = in_right + 1;
            }
        }
        self.add_rows(&left[left_done..], &right[right_done..]);
    }

    fn add_rows(&mut self, left: &[usize], right: &[usize]) {
        for row in 0..left.len().max(right.len()) {
            let left_cell = left.get(row).map(|position| &self.lines[*position]);
            let right_cell = right.get(row).map(|position| &self.lines[*position]);
            self.rows.push([left_cell, right_cell]);
        }
    }
}

#[cfg(test)]
mod tests {
    use hunkmail_parse::{File, Hunk, Record};

    use super::*;
    use crate::{PaintLimits, Painter};

    #[test]
    fn partners_are_level() {
        let mut hunk = Hunk::default();
        hunk.text =
            " {\n-gone\n-turn(8);\n+one\n+two\n+turn(12);\n }\n-end\n\\ No newline\n".into();
        let mut file = File::default();
        file.hunks.push(hunk);
        let record = Record::default();
        let lines = Painter::new(&record, None, PaintLimits::of_a_terminal(false))
            .hunk(&file, 0)
            .next()
            .unwrap();
        let rows: Vec<[&str; 2]> = side_by_side(&lines)
            .into_iter()
            .map(|row| row.map(|cell| cell.map_or("", |painted| painted.line.text)))
            .collect();
        let want = [
            ["{", "{"],
            ["gone", "one"],
            ["", "two"],
            ["turn(8);", "turn(12);"],
            ["}", "}"],
            ["end", ""],
            [" No newline", ""],
        ];
        assert_eq!(rows, want);
    }
}
