//! What one record puts into the fields of a segment.

use hunkmail_engine::stored::grams::{GramField, RecordGrams};
use hunkmail_engine::stored::terms::Terms;
use hunkmail_parse::Record;
use hunkmail_query::Measure;

use super::schema::FastField;

pub struct RowDocument {
    pub terms: Terms,
    pub grams: RecordGrams,
    values: [Option<i64>; FastField::ALL.len()],
}

impl RowDocument {
    /// The record must be whole. The numbers of its names are left to whoever has the dictionaries.
    pub fn of(record: &Record, patch_id: Option<&str>) -> RowDocument {
        let mut document = RowDocument {
            terms: Terms::of(record, patch_id),
            grams: RecordGrams::of(record),
            values: Default::default(),
        };
        for measure in Measure::ALL {
            document.values[FastField::of(measure) as usize] = measure.of(record);
        }
        document.set(FastField::AddedLines, record.line_counts().0 as i64);
        document
    }

    pub fn get(&self, field: FastField) -> Option<i64> {
        self.values[field as usize]
    }

    pub fn set(&mut self, field: FastField, value: impl Into<i64>) {
        self.values[field as usize] = Some(value.into());
    }

    /// About how much memory it takes.
    pub fn bytes(&self) -> usize {
        let terms = &self.terms;
        let mut bytes =
            terms.keys.len() + terms.title.len() + terms.message.len() + terms.code.len();
        for field in GramField::ALL {
            bytes += size_of_val(self.grams.hashes(field));
        }
        bytes
    }
}
