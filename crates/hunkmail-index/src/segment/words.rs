//! Looks terms up in one tantivy segment.

use hunkmail_query::plan::Extent;
use tantivy::postings::TermInfo;
use tantivy::schema::IndexRecordOption;
use tantivy::{DocId, InvertedIndexReader, SegmentReader};

use super::document::TermQuery;

/// Calls `each` with the documents that have the term, some perhaps more than once.
pub fn for_each_doc(
    segment: &SegmentReader,
    query: &TermQuery,
    mut each: impl FnMut(DocId),
) -> tantivy::Result<()> {
    for field in query.fields {
        let index = segment.inverted_index(*field)?;
        for info in term_infos(&index, &query.text, query.extent)? {
            let mut blocks =
                index.read_block_postings_from_terminfo(&info, IndexRecordOption::Basic)?;
            while !blocks.docs().is_empty() {
                for doc in blocks.docs() {
                    each(*doc);
                }
                blocks.advance();
            }
        }
    }
    Ok(())
}

/// Where the documents of the term are, or those of each term that begins with it.
pub fn term_infos(
    index: &InvertedIndexReader,
    text: &str,
    extent: Extent,
) -> tantivy::Result<Vec<TermInfo>> {
    if extent == Extent::Whole {
        return Ok(Vec::from_iter(index.terms().get(text)?));
    }
    // No UTF-8 text has the byte 0xff.
    let past_the_last = [text.as_bytes(), &[0xff]].concat();
    let range = index.terms().range().ge(text).lt(past_the_last);
    let mut terms = range.into_stream()?;
    let mut infos = Vec::new();
    while let Some((_, info)) = terms.next() {
        infos.push(info.clone());
    }
    Ok(infos)
}
