//! Arranges mails by their references, whatever is missing or circular in them.

use std::cmp::Reverse;
use std::collections::HashMap;

use hunkmail_parse::{Id, Record};

use crate::series::{Posting, parent_id};
use crate::times::{UNDATED, sent_at};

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

/// A mail in the tree.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    /// The position of a record.
    Present(usize),
    /// The position in `Tree::missing` of a mail that is only referred to.
    Missing(usize),
}

impl Node {
    fn record(self) -> Option<usize> {
        match self {
            Node::Present(position) => Some(position),
            Node::Missing(_) => None,
        }
    }
}

struct MissingMail {
    message_id: String,
    parent: Option<Node>,
}

/// Which mail answers which. It has no cycles.
pub(crate) struct Tree {
    /// The parent of each record.
    parents: Vec<Option<Node>>,
    missing: Vec<MissingMail>,
}

/// Orders the replies to one mail.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    sent: i64,
    id: Id,
    part_number: u32,
}

/// A node that is yet to be listed.
struct Pending {
    node: Node,
    depth: usize,
    is_last: bool,
}

impl Tree {
    pub fn new(records: &[Record]) -> Tree {
        // Of the records that share a Message-ID, the first gets the replies.
        let mut nodes: HashMap<&str, Node> = HashMap::new();
        for (position, record) in records.iter().enumerate() {
            if let Some(id) = &record.message_id {
                nodes.entry(id).or_insert(Node::Present(position));
            }
        }

        let mut tree = Tree {
            parents: vec![None; records.len()],
            missing: Vec::new(),
        };
        for (position, record) in records.iter().enumerate() {
            let Some(id) = parent_id(record) else {
                continue;
            };
            let node = Node::Present(position);
            if !nodes.contains_key(id) {
                // A missing mail hangs on the nearest ancestor that is known.
                let grandparent = record
                    .references
                    .iter()
                    .filter_map(|id| nodes.get(id.as_str()).copied())
                    .rfind(|ancestor| *ancestor != node);
                nodes.insert(id, Node::Missing(tree.missing.len()));
                tree.missing.push(MissingMail {
                    message_id: id.into(),
                    parent: grandparent,
                });
            }
            let parent = nodes[id];
            let closes_cycle = tree.path_to_root(parent).any(|ancestor| ancestor == node);
            if !closes_cycle {
                tree.parents[position] = Some(parent);
            }
        }
        tree
    }

    fn parent(&self, node: Node) -> Option<Node> {
        match node {
            Node::Present(position) => self.parents[position],
            Node::Missing(position) => self.missing[position].parent,
        }
    }

    fn path_to_root(&self, node: Node) -> impl Iterator<Item = Node> {
        std::iter::successors(Some(node), |node| self.parent(*node))
    }

    /// The record's position, then those of the records above it.
    pub fn lineage(&self, position: usize) -> impl Iterator<Item = usize> {
        self.path_to_root(Node::Present(position))
            .filter_map(Node::record)
    }

    /// Every mail, each followed by the replies to it.
    pub fn entries(&self, records: &[Record], postings: &[Posting]) -> Vec<Entry> {
        let children = self.children_latest_first(records, postings);
        let mut entries = Vec::new();
        // A stack of its own, because a thread can be deeper than the call stack.
        let mut stack = Vec::new();
        push_siblings(&mut stack, children.get(&None), 0);
        while let Some(Pending {
            node,
            depth,
            is_last,
        }) = stack.pop()
        {
            let missing_id = match node {
                Node::Present(_) => None,
                Node::Missing(position) => Some(self.missing[position].message_id.clone()),
            };
            entries.push(Entry {
                depth,
                record: node.record(),
                missing_id,
                is_last,
            });
            push_siblings(&mut stack, children.get(&Some(node)), depth + 1);
        }
        entries
    }

    /// The replies to each mail, and under `None` the roots.
    fn children_latest_first(
        &self,
        records: &[Record],
        postings: &[Posting],
    ) -> HashMap<Option<Node>, Vec<Node>> {
        let record_ranks = record_ranks(records, postings);
        let missing_ranks = self.missing_ranks(&record_ranks);
        let mut nodes: Vec<Node> = (0..records.len()).map(Node::Present).collect();
        nodes.extend((0..self.missing.len()).map(Node::Missing));
        nodes.sort_by_key(|node| match *node {
            Node::Present(position) => Reverse(record_ranks[position]),
            Node::Missing(position) => Reverse(missing_ranks[position]),
        });

        let mut children: HashMap<Option<Node>, Vec<Node>> = HashMap::new();
        for node in nodes {
            children.entry(self.parent(node)).or_default().push(node);
        }
        children
    }

    /// A missing mail stands where its earliest reply would.
    fn missing_ranks(&self, record_ranks: &[Rank]) -> Vec<Rank> {
        let undated = Rank {
            sent: UNDATED,
            id: Id(0),
            part_number: 0,
        };
        let mut ranks = vec![undated; self.missing.len()];
        for (parent, reply_rank) in self.parents.iter().zip(record_ranks) {
            if let Some(Node::Missing(position)) = *parent {
                ranks[position] = ranks[position].min(*reply_rank);
            }
        }
        ranks
    }
}

/// Siblings go by date, except that the parts of a posting stay together and in order.
fn record_ranks(records: &[Record], postings: &[Posting]) -> Vec<Rank> {
    let mut ranks: Vec<Rank> = records
        .iter()
        .map(|record| Rank {
            sent: sent_at(record),
            id: record.id,
            part_number: 0,
        })
        .collect();
    for posting in postings {
        let Some(earliest) = posting.positions().map(|position| ranks[position]).min() else {
            continue;
        };
        for (&part_number, &position) in &posting.parts {
            ranks[position] = Rank {
                part_number,
                ..earliest
            };
        }
    }
    ranks
}

/// The latest sibling goes onto the stack first, and so comes off last.
fn push_siblings(stack: &mut Vec<Pending>, latest_first: Option<&Vec<Node>>, depth: usize) {
    let Some(siblings) = latest_first else {
        return;
    };
    for (index, &node) in siblings.iter().enumerate() {
        stack.push(Pending {
            node,
            depth,
            is_last: index == 0,
        });
    }
}
