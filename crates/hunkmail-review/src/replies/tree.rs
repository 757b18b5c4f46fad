//! Arranges mails by their references, whatever is missing or circular in them.

use rustc_hash::FxHashMap;

use crate::related::neighbourhood::Member;
use crate::related::sketch::Hash;
use crate::replies::sets::Sets;

/// Which mail answers which. It has no cycles.
///
/// Its nodes are the members' positions, and after those the mails that are only referred to.
pub(crate) struct Tree {
    parents: Vec<Option<usize>>,
    /// For each mail that the archive lacks, the position of its first reply.
    first_replies: Vec<usize>,
    members: usize,
}

/// A node in reading order.
pub(crate) struct Visit {
    pub depth: usize,
    /// That of the mail, or of its first reply if it is missing.
    pub position: usize,
    pub is_missing: bool,
    /// No later node has the same parent.
    pub is_last: bool,
    /// The nearest member above it.
    pub above: Option<usize>,
    node: usize,
}

impl Tree {
    /// `in_reviews` has the parents of the mails of reviews, whose headers do not count.
    pub fn new(members: &[Member], in_reviews: Vec<Option<usize>>) -> Tree {
        // Of the records that share a Message-ID, the first gets the replies.
        let mut nodes: FxHashMap<Hash, usize> = FxHashMap::default();
        for (position, member) in members.iter().enumerate() {
            if let Some(id) = member.message_id {
                nodes.entry(id).or_insert(position);
            }
        }
        let mut tree = Tree {
            parents: in_reviews,
            first_replies: Vec::new(),
            members: members.len(),
        };
        // Each member brings at most one missing parent.
        let mut connected = Sets::new(2 * members.len());
        for (position, member) in members.iter().enumerate() {
            if member.review().is_some() {
                continue;
            }
            let Some((parent_id, above)) = member.ancestors.split_last() else {
                continue;
            };
            if !nodes.contains_key(parent_id) {
                // A missing mail hangs on the nearest ancestor that is known.
                let mut known = above.iter().filter_map(|id| nodes.get(id).copied());
                let grandparent = known.rfind(|ancestor| *ancestor != position);
                if let Some(grandparent) = grandparent {
                    connected.join(tree.parents.len(), grandparent);
                }
                nodes.insert(*parent_id, tree.parents.len());
                tree.parents.push(grandparent);
                tree.first_replies.push(position);
            }
            // A parent that is connected already is below this mail.
            if connected.join(position, nodes[parent_id]) {
                tree.parents[position] = Some(nodes[parent_id]);
            }
        }
        tree
    }

    /// The mail that this one answers, if the archive has it.
    pub fn parent(&self, position: usize) -> Option<usize> {
        self.parents[position].filter(|node| *node < self.members)
    }

    /// Every mail, each followed by the replies to it. Siblings go by the rank of their positions.
    pub fn walk<Rank: Ord>(&self, rank: impl Fn(usize) -> Rank) -> Vec<Visit> {
        let mut nodes: Vec<usize> = (0..self.parents.len()).collect();
        nodes.sort_by_key(|node| rank(self.position(*node)));
        let mut roots = Vec::new();
        let mut replies = vec![Vec::new(); nodes.len()];
        for node in nodes {
            match self.parents[node] {
                Some(parent) => replies[parent].push(node),
                None => roots.push(node),
            }
        }

        let mut visits = Vec::with_capacity(replies.len());
        // A stack of its own, because a thread can be deeper than the call stack.
        let mut stack = Vec::new();
        self.push_siblings(&mut stack, &roots, 0, None);
        while let Some(visit) = stack.pop() {
            let above = if visit.is_missing {
                visit.above
            } else {
                Some(visit.position)
            };
            self.push_siblings(&mut stack, &replies[visit.node], visit.depth + 1, above);
            visits.push(visit);
        }
        visits
    }

    /// The latest sibling goes onto the stack first, and so comes off last.
    fn push_siblings(
        &self,
        stack: &mut Vec<Visit>,
        nodes: &[usize],
        depth: usize,
        above: Option<usize>,
    ) {
        for (from_the_end, &node) in nodes.iter().rev().enumerate() {
            stack.push(Visit {
                depth,
                position: self.position(node),
                is_missing: node >= self.members,
                is_last: from_the_end == 0,
                above,
                node,
            });
        }
    }

    /// A missing mail stands where its first reply would.
    fn position(&self, node: usize) -> usize {
        match node.checked_sub(self.members) {
            Some(missing) => self.first_replies[missing],
            None => node,
        }
    }
}
