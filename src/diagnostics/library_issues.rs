//! Combines the issues of a schema library with those of the JSON Schema that it emitted.

use bumpalo::Bump;

use super::{Issue, IssueList};

pub struct LibraryIssue<'a> {
    pub issue: Issue<'a>,
    /// Whether the schema's author wrote the message, as opposed to the library.
    pub is_custom: bool,
}

/// The library decides which paths have issues. Where one of `schema_issues` has the same path it is used
/// instead, because it has the expected and received values, and a custom message is added to it.
pub fn merge_library_issues<'a>(
    library_issues: impl Iterator<Item = LibraryIssue<'a>>,
    schema_issues: &[Issue<'a>],
    arena: &'a Bump,
) -> IssueList<'a> {
    let mut candidates: Vec<_> =
        schema_issues.iter().map(|issue| (issue.path.to_segments(), *issue, false)).collect();
    let mut unmatched_issues = IssueList::default();
    for LibraryIssue { issue, is_custom } in library_issues.take(IssueList::CAPACITY) {
        let path = issue.path.to_segments();
        let mut has_match = false;
        for (candidate_path, candidate, is_confirmed) in &mut candidates {
            // A library reports a failed union, or unknown keys, at the path of the container.
            let is_match =
                if is_custom { *candidate_path == path } else { candidate_path.starts_with(&path) };
            if is_match && is_custom && !has_match {
                let separator = if candidate.message.is_empty() { "" } else { "; " };
                candidate.message = arena.alloc_str(&[candidate.message, separator, issue.message].concat());
            }
            *is_confirmed |= is_match;
            has_match |= is_match;
        }
        if !has_match {
            unmatched_issues.push(issue);
        }
    }
    let mut issues = IssueList::default();
    candidates.into_iter().filter(|candidate| candidate.2).for_each(|candidate| issues.push(candidate.1));
    issues.append(unmatched_issues);
    issues
}
