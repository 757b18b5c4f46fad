//! A record's document. It follows from the record's copies and facts, so any writer can make it.

use hunkmail_engine::RecordCounts;
use hunkmail_engine::stored::content::restore_head;
use hunkmail_engine::stored::grams::{GramField, RecordGrams};
use hunkmail_engine::stored::order::SortRank;
use hunkmail_engine::stored::terms::Terms;
use hunkmail_engine::{Description, Detail, Relations};
use hunkmail_facts::trailers::Verdicts;
use hunkmail_parse::{Id, Record, Source};
use hunkmail_query::{Measure, State};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::mapping::{self as field, binary, gram_term, id_value, link_value};
use super::names::{NameField, PersonKey, keyword};
use super::relations::{DerivedFacts, RelationInfo, StoredDescription, decode, encode};
use super::writer_copy::{CopyOrigin, Merged, Packed, WriterCopy, unpack_body};
use crate::error::{Result, damaged};
use crate::net::reply::BinaryFields;

const SECONDS_A_DAY: i64 = 24 * 3600;

/// The stored field that every hit needs.
#[derive(Serialize, Deserialize)]
pub struct StoredHead {
    pub info: RelationInfo,
    sources: Vec<Source>,
    list: Option<String>,
    content: Vec<u8>,
}

/// Most copies say what the document shows, and keep no content of their own.
#[derive(Serialize, Deserialize)]
struct StoredWriterCopy {
    origin: CopyOrigin,
    content: Option<Packed>,
}

impl StoredHead {
    pub fn in_fields(fields: &BinaryFields) -> Result<StoredHead> {
        decode(&fields.bytes(field::HEAD)?)
    }

    /// `fields` must be the same document's.
    pub fn record(self, fields: &BinaryFields, detail: Detail) -> Result<Record> {
        let mut record = restore_head(&self.content)?;
        if detail == Detail::Whole {
            unpack_body(&fields.bytes(field::BODY)?, &mut record)?;
        }
        record.id = self.info.description.id;
        record.list = self.list;
        record.sources = self.sources;
        record.standing = Some(self.info.facts.standing());
        Ok(record)
    }

    /// In the order of their writers. `fields` must be the same document's.
    pub fn copies(&self, fields: &BinaryFields) -> Result<Vec<WriterCopy>> {
        let shown = Packed {
            head: self.content.clone(),
            body: fields.bytes(field::BODY)?,
        };
        let stored: Vec<StoredWriterCopy> = decode(&fields.bytes(field::COPIES)?)?;
        let restore = |StoredWriterCopy { origin, content }| WriterCopy {
            origin,
            content: content.unwrap_or_else(|| shown.clone()),
        };
        Ok(stored.into_iter().map(restore).collect())
    }
}

pub struct Document {
    pub description: StoredDescription,
    pub json: Value,
}

impl Document {
    /// `None` without copies.
    pub fn new(
        id: Id,
        copies: &[WriterCopy],
        facts: DerivedFacts,
        relations: &dyn Relations,
    ) -> Result<Option<Document>> {
        let Some(merged) = Merged::of(id, copies)? else {
            return Ok(None);
        };
        let mut record = merged.record;
        let description = relations.describe(&record);
        let terms = Terms::of(&record, description.patch_id.as_deref());
        let info = info_of(&record, copies, facts, description);
        record.sources = merged.sources;
        record.reviewers = info.facts.people();

        let writers = copies.iter().map(|copy| &copy.origin.writer);
        let mut json = json!({
            field::TYPE: field::RECORD,
            field::ID: id_value(id),
            field::WRITERS: Vec::from_iter(writers),
            field::CENSUS: census_of(&record, merged.primary.derivation)?,
        });
        add_terms(&mut json, terms);
        add_trigrams(&mut json, &record);
        add_columns(&mut json, &record);
        add_relations(&mut json, &info)?;
        json[field::COPIES] = binary(&encode(&stored_copies(copies, &merged.content))?);
        json[field::BODY] = binary(&merged.content.body);
        let head = StoredHead {
            info,
            sources: record.sources,
            list: record.list,
            content: merged.content.head,
        };
        json[field::HEAD] = binary(&encode(&head)?);
        let description = head.info.description;
        Ok(Some(Document { description, json }))
    }
}

fn info_of(
    record: &Record,
    copies: &[WriterCopy],
    facts: DerivedFacts,
    description: Description,
) -> RelationInfo {
    let verdicts = Verdicts::of(record);
    let mut fingerprints = Vec::new();
    for WriterCopy { origin, .. } in copies {
        fingerprints.push((origin.writer.clone(), origin.fingerprint));
    }
    RelationInfo {
        description: StoredDescription::new(record.id, &description.keys, description.sketch),
        received: PersonKey::all_of(&verdicts.received),
        given: PersonKey::all_of(&verdicts.given),
        facts,
        fingerprints,
    }
}

fn stored_copies(copies: &[WriterCopy], shown: &Packed) -> Vec<StoredWriterCopy> {
    let store = |copy: &WriterCopy| StoredWriterCopy {
        origin: copy.origin.clone(),
        content: (copy.content != *shown).then(|| copy.content.clone()),
    };
    copies.iter().map(store).collect()
}

fn census_of(record: &Record, derivation: u32) -> Result<String> {
    let mut census = RecordCounts::default();
    census.add(record, derivation);
    serde_json::to_string(&census).map_err(damaged)
}

fn add_terms(json: &mut Value, terms: Terms) {
    json[field::KEYS] = terms.keys.lines().map(keyword).collect();
    let words = [terms.title.as_str(), &terms.message, &terms.code].concat();
    json[field::WORDS] = words.replace('\n', " ").into();
    json[field::TITLE_WORDS] = terms.title.into();
}

fn add_trigrams(json: &mut Value, record: &Record) {
    let grams = RecordGrams::of(record);
    for gram_field in GramField::ALL {
        let slots = grams.hashes(gram_field);
        let mut text = String::with_capacity(4 * slots.len());
        for &slot in slots {
            text.extend(gram_term(slot));
            text.push(' ');
        }
        if !text.is_empty() {
            json[field::gram_field(gram_field)] = text.into();
        }
    }
}

fn add_columns(json: &mut Value, record: &Record) {
    for name_field in NameField::ALL {
        let names = name_field.names_in(record);
        json[name_field.name()] = names.iter().map(|name| keyword(name)).collect();
    }
    for sort in field::DATE_SORTS {
        json[field::rank_field(sort)] = SortRank::of(record, sort).0.into();
    }
    for measure in Measure::ALL {
        json[field::measure_field(measure)] = measure.of(record).into();
    }
    let seconds = Measure::Date.of(record);
    json[field::DAY] = seconds.map(|time| time.div_euclid(SECONDS_A_DAY)).into();
    let (added, removed) = record.line_counts();
    json[field::ADDED] = as_long(added);
    json[field::REMOVED] = as_long(removed);
    let mut files = Vec::with_capacity(record.files.len());
    for file in &record.files {
        files.push(json!({
            "path": keyword(&file.path),
            "old_path": file.old_path.as_deref().map(keyword),
            "added": as_long(file.added),
            "removed": as_long(file.removed),
        }));
    }
    json[field::FILE] = files.into();
}

/// A diffstat may claim anything. Sums this large are not taken from the cluster.
fn as_long(lines: u64) -> Value {
    i64::try_from(lines).unwrap_or(i64::MAX).into()
}

fn add_relations(json: &mut Value, info: &RelationInfo) -> Result<()> {
    let standing = info.facts.standing();
    json[field::STATES] = State::all_of(standing).map(State::name).collect();
    json[field::THREAD] = id_value(standing.thread).into();
    json[field::REPEATED] = info.facts.is_repeated.into();
    json[field::LINKS] = info.description.keys().map(link_value).collect();
    json[field::RELATIONS] = binary(&encode(info)?);
    Ok(())
}

#[cfg(test)]
mod tests {
    use hunkmail_engine::{
        Changes, Conclusion, Derived, Error, Handle, Records, RelationKey, ReplicatedRecord,
        StoredSketch,
    };

    use super::*;

    struct Unrelated;

    impl Relations for Unrelated {
        fn describe(&self, _: &Record) -> Description {
            Description {
                keys: Vec::new(),
                sketch: Vec::new(),
                patch_id: None,
            }
        }

        fn affects_others(&self, _: RelationKey) -> bool {
            false
        }

        fn derive(&self, _: &Records, _: &Changes) -> Result<Vec<(Id, Derived)>, Error> {
            Ok(Vec::new())
        }

        fn standings(
            &self,
            _: &Records,
            _: &[Handle],
            _: &[Handle],
            _: &[StoredSketch],
        ) -> Result<Vec<Conclusion>, Error> {
            Ok(Vec::new())
        }
    }

    /// The writer has read it from a file of its own name, and the message says whose copy it is.
    fn copy(writer: &str, author: &str, derivation: u32) -> WriterCopy {
        let mut primary = Source::default();
        primary.path = writer.into();
        let mut record = Record::default();
        record.author.name = Some(author.into());
        record.message = writer.into();
        record.sources = vec![primary.clone()];
        let local = ReplicatedRecord {
            record,
            is_repeated: false,
            primary,
            derivation,
        };
        WriterCopy::new(writer, 1, local).unwrap()
    }

    fn document(copies: &[WriterCopy]) -> Option<Document> {
        Document::new(Id(7), copies, DerivedFacts::default(), &Unrelated).unwrap()
    }

    /// As OpenSearch hands them back.
    fn stored_fields(copies: &[WriterCopy]) -> BinaryFields {
        let json = document(copies).unwrap().json;
        let mut fields = json!({});
        for name in [field::HEAD, field::BODY, field::COPIES] {
            fields[name] = json!([json[name]]);
        }
        serde_json::from_value(fields).unwrap()
    }

    #[test]
    fn the_same_copy_is_shown_in_any_order_and_none_is_lost() {
        for (mut copies, message, author) in [
            ([copy("a", "Ada", 5), copy("b", "Ida", 5)], "a", "Ada"),
            ([copy("a", "Ada", 5), copy("b", "Ida", 6)], "b", "Ida"),
            ([copy("a", "J?rg", 5), copy("b", "Jörg", 5)], "a", "Jörg"),
        ] {
            for _ in 0..2 {
                copies.reverse();
                let fields = stored_fields(&copies);
                let head = StoredHead::in_fields(&fields).unwrap();
                assert!(head.copies(&fields).unwrap() == copies);
                let record = head.record(&fields, Detail::Whole).unwrap();
                assert_eq!((record.id, record.sources.len()), (Id(7), 2));
                assert_eq!(record.message, message);
                assert_eq!(record.author.name.unwrap(), author);
            }
        }
        assert!(document(&[]).is_none());
    }

    #[test]
    fn the_strict_mapping_has_every_field_of_a_document() {
        let mapped = &field::definition()["mappings"]["properties"];
        let json = document(&[copy("a", "Ada", 5)]).unwrap().json;
        for name in json.as_object().unwrap().keys() {
            assert!(mapped.get(name).is_some(), "{name}");
        }
    }
}
