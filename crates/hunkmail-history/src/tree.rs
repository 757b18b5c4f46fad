//! Arranges mails by their references, whatever is missing or circular in them.

use std::collections::HashMap;

use hunkmail_parse::Record;

use crate::sent_at;
use crate::series::{Posting, parent_id};

/// One line of a thread, in reading order.
#[derive(Debug)]
pub struct Entry {
    /// 0 for a root.
    pub depth: usize,
    /// The position among the thread's records; `None` for a mail that the archive lacks.
    pub record: Option<usize>,
    /// The Message-ID of a mail that the archive lacks.
    pub missing_id: Option<String>,
    /// No later entry has the same parent.
    pub is_last: bool,
}

/// Nodes are the records' positions, followed by the mails that are only referred to.
pub(crate) struct Tree {
    parents: Vec<Option<usize>>,
    missing_ids: Vec<String>,
}

impl Tree {
    pub fn new(records: &[Record]) -> Tree {
        let mut nodes: HashMap<&str, usize> = HashMap::new();
        for (at, record) in records.iter().enumerate() {
            nodes.extend(
                record
                    .message_id
                    .as_deref()
                    .filter(|id| !nodes.contains_key(id))
                    .map(|id| (id, at)),
            );
        }
        let mut tree = Tree {
            parents: vec![None; records.len()],
            missing_ids: Vec::new(),
        };
        for (at, record) in records.iter().enumerate() {
            let Some(id) = parent_id(record) else {
                continue;
            };
            let is_new = !nodes.contains_key(id);
            let parent = *nodes.entry(id).or_insert(tree.parents.len());
            if is_new {
                tree.missing_ids.push(id.into());
                // A missing mail hangs on the nearest ancestor that is there.
                let ancestors = record
                    .references
                    .iter()
                    .rev()
                    .filter_map(|id| nodes.get(id.as_str()).copied());
                tree.parents.push(
                    ancestors
                        .into_iter()
                        .find(|node| *node != parent && *node != at),
                );
            }
            if !tree.lineage(parent).any(|ancestor| ancestor == at) {
                tree.parents[at] = Some(parent);
            }
        }
        tree
    }

    /// The node, then its ancestors.
    pub fn lineage(&self, node: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(Some(node), |node| self.parents[*node])
    }

    /// Siblings go by date, except that the parts of a posting stay together and in order.
    pub fn entries(&self, records: &[Record], postings: &[Posting]) -> Vec<Entry> {
        let mut ranks: Vec<_> = records
            .iter()
            .map(|record| (sent_at(record), record.id.0, 0))
            .collect();
        for posting in postings {
            let start = posting
                .parts
                .values()
                .map(|at| ranks[*at])
                .min()
                .unwrap_or_default();
            posting
                .parts
                .iter()
                .for_each(|(number, at)| ranks[*at] = (start.0, start.1, *number));
        }
        ranks.resize(self.parents.len(), (i64::MAX, 0, 0));
        for at in 0..records.len() {
            if let Some(missing) = self.parents[at].filter(|parent| *parent >= records.len()) {
                ranks[missing] = ranks[missing].min(ranks[at]);
            }
        }
        let mut nodes: Vec<_> = (0..ranks.len()).collect();
        nodes.sort_by_key(|node| std::cmp::Reverse(ranks[*node]));
        let mut children: HashMap<Option<usize>, Vec<usize>> = HashMap::new();
        nodes
            .into_iter()
            .for_each(|node| children.entry(self.parents[node]).or_default().push(node));

        let below = |parent, depth| {
            children
                .get(&parent)
                .into_iter()
                .flatten()
                .enumerate()
                .map(move |(at, node)| (*node, depth, at == 0))
        };
        let mut stack: Vec<_> = below(None, 0).collect();
        let mut entries = Vec::new();
        while let Some((node, depth, is_last)) = stack.pop() {
            let missing_id = node
                .checked_sub(records.len())
                .map(|at| self.missing_ids[at].clone());
            entries.push(Entry {
                depth,
                record: missing_id.is_none().then_some(node),
                missing_id,
                is_last,
            });
            stack.extend(below(Some(node), depth + 1));
        }
        entries
    }
}
