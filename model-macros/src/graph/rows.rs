//! Row sets: columns that are used together, found by union-find.

use std::collections::HashMap;

use wilks_plan::Member;

use super::node::with_graph;

/// A row set. Later use may merge two of them, so compare their [`Rows::canonical`] forms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rows(usize);

#[derive(Default)]
pub(super) struct RowSets {
    parents: Vec<usize>,
    members: Vec<Option<Member>>,
    index: HashMap<Member, Rows>,
}

impl RowSets {
    fn add(&mut self, member: Option<Member>) -> Rows {
        if let Some(rows) = member.and_then(|member| self.index.get(&member)) {
            return *rows;
        }
        let rows = Rows(self.parents.len());
        self.parents.push(rows.0);
        self.members.push(member);
        self.index.extend(member.map(|member| (member, rows)));
        rows
    }

    fn root(&self, mut set: usize) -> usize {
        while self.parents[set] != set {
            set = self.parents[set];
        }
        set
    }
}

impl Rows {
    /// The rows of a column, matrix or factor.
    pub fn of_data(data: usize) -> Rows {
        with_graph(|graph| graph.row_sets.add(Some(Member::Data(data))))
    }

    /// The elements of a vector parameter.
    pub fn of_elements(parameter: usize) -> Rows {
        with_graph(|graph| graph.row_sets.add(Some(Member::Elements(parameter))))
    }

    /// A new set, which has one row unless it is joined to another.
    pub fn single() -> Rows {
        with_graph(|graph| graph.row_sets.add(None))
    }

    /// Merges two row sets. `None`, a scalar, goes with anything.
    pub fn join(a: Option<Rows>, b: Option<Rows>) -> Option<Rows> {
        let (Some(a), Some(b)) = (a, b) else { return a.or(b) };
        let (a, b) = (a.canonical().0, b.canonical().0);
        with_graph(|graph| graph.row_sets.parents[a.max(b)] = a.min(b));
        Some(Rows(a.min(b)))
    }

    /// The one handle that all those merged with this one share.
    pub fn canonical(self) -> Rows {
        Rows(with_graph(|graph| graph.row_sets.root(self.0)))
    }

    /// What has these rows.
    pub fn members(self) -> Vec<Member> {
        with_graph(|graph| {
            let sets = &graph.row_sets;
            let merged = (0..sets.parents.len()).filter(|&set| sets.root(set) == sets.root(self.0));
            merged.filter_map(|set| sets.members[set]).collect()
        })
    }
}
