//! Generation artifacts: strings in valid JSON that are not what the model meant.
//!
//! A model cannot avoid these rules by retrying if it does mean such a string, so each needs strong evidence.

mod escapes;
mod markup;

use bumpalo::Bump;

use super::ArgumentParser;
use crate::budget;
use crate::diagnostics::{Failure, Issue, IssueCode, Reason, messages};
use crate::json::{Path, PathSegment, Value};
use escapes::find_misread_escape;
use markup::{find_edge_token, find_swallowed_member, find_swallowed_parameter};

/// Whether JSON `text` has one of the characters that an artifact needs.
#[inline]
pub(super) fn may_contain_artifact(text: &str) -> bool {
    memchr::memchr3(b'<', b'\\', b'\'', text.as_bytes()).is_some()
}

impl ArgumentParser {
    /// Fails at the first artifact in the arguments `root`.
    #[inline(never)]
    pub(super) fn check_artifacts<'a>(&self, root: Value<'a>, arena: &'a Bump) -> Result<(), Failure<'a>> {
        let mut finder = ArtifactFinder { parser: self, reversed_path: Vec::new() };
        let Some((reason, code, message)) = finder.visit_value(root, "", root) else { return Ok(()) };
        finder.reversed_path.reverse();
        let path = Path::from_segments(&finder.reversed_path, arena);
        let issue = Issue::with_message(path, code, arena.alloc_str(&message));
        Err(Failure { value: root, ..Failure::from_issue(reason, issue) })
    }
}

type Artifact = (Reason, IssueCode, String);

struct ArtifactFinder<'p, 'a> {
    parser: &'p ArgumentParser,
    /// The path of the artifact, which is built while the recursion returns.
    reversed_path: Vec<PathSegment<'a>>,
}

impl<'a> ArtifactFinder<'_, 'a> {
    /// `value` is the member `key` of the object `parent`, or an item of that member.
    fn visit_value(&mut self, value: Value<'a>, key: &str, parent: Value<'a>) -> Option<Artifact> {
        let (segment, artifact) = match value {
            Value::String(text) => return self.classify_string(text, key, parent),
            Value::Array(items) => items.iter().enumerate().find_map(|(index, item)| {
                Some((PathSegment::Index(index), self.visit_value(*item, key, parent)?))
            })?,
            Value::Object(members) => members.iter().find_map(|&(key, member)| {
                let artifact = self.classify_key(key).or_else(|| self.visit_value(member, key, value))?;
                Some((PathSegment::Key(key), artifact))
            })?,
            _ => return None,
        };
        self.reversed_path.push(segment);
        Some(artifact)
    }

    fn classify_key(&self, key: &str) -> Option<Artifact> {
        let token = find_edge_token(key, "").filter(|_| !self.parser.declares_nested_property(key))?;
        Some((Reason::Syntax, IssueCode::TemplateMarkup, messages::format_template_token(token)))
    }

    fn classify_string(&self, text: &str, key: &str, parent: Value) -> Option<Artifact> {
        let is_declared = |name: &str| self.parser.declares_nested_property(name);
        let is_absent =
            |name: &str| budget::try_consume(parent.members().len()) && parent.get_or_null(name).is_null();
        let swallowed_name = find_swallowed_parameter(text, key, &is_declared, &is_absent)
            .or_else(|| find_swallowed_member(text).filter(|name| is_declared(name) && is_absent(name)));
        let artifact = if let Some(name) = swallowed_name {
            (Reason::Syntax, IssueCode::TemplateMarkup, messages::format_swallowed_parameter(name))
        } else if let Some(token) = find_edge_token(text, key) {
            (Reason::Syntax, IssueCode::TemplateMarkup, messages::format_template_token(token))
        } else {
            (
                Reason::Ambiguous,
                IssueCode::ControlEscape,
                messages::format_control_escape(find_misread_escape(text)?),
            )
        };
        (!self.parser.has_string_literal(text)).then_some(artifact)
    }
}
