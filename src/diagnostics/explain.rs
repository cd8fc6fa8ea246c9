//! Determines why a value is invalid. It descends into the children that fail validation, and into one branch
//! of each union, so it never lists the issues of every branch.

use bumpalo::Bump;

use super::describe::{describe_enum, describe_node};
use super::{Failure, Issue, IssueCode, IssueList, Reason, messages};
use crate::budget;
use crate::json::{Path, PathSegment, Value};
use crate::schema::{
    Applicable, Applicator, Discriminator, Graph, Link, Node, NodeId, Schema, Types, ValidationCache,
    get_listed_keys,
};
use crate::text::{find_nearest_name, quote};

/// An enum with more members than this may not fit in a message, so the nearest member is suggested.
const MAX_SHORT_ENUM_LENGTH: usize = 8;

/// Returns the failure of `value`: its validation issues, unless it `is_valid`, followed by `known_issues`.
#[cold]
pub fn explain_failure<'a>(
    schema: &'a Schema,
    value: &Value<'a>,
    is_valid: bool,
    known_issues: IssueList<'a>,
    validation_cache: &mut ValidationCache<'a>,
    arena: &'a Bump,
) -> Failure<'a> {
    if budget::is_exhausted() {
        return Failure::at_root(Reason::Limit, IssueCode::TooMuchWork, messages::TOO_MUCH_WORK);
    }
    let mut explainer = Explainer {
        schema,
        graph: schema.get_graph(),
        arena,
        validation_cache,
        issues: IssueList::default(),
    };
    if !is_valid {
        explainer.explain_value(Graph::ENTRY, value, Path::ROOT);
    }
    let mut issues = explainer.issues;
    issues.append(known_issues);
    if issues.is_empty() {
        issues.push(Issue::with_message(Path::ROOT, IssueCode::Schema, messages::CONSTRAINT_VIOLATED));
    }
    Failure { value: *value, ..Failure::from_issues(issues) }
}

struct Explainer<'c, 'a> {
    schema: &'a Schema,
    graph: &'a Graph<'a>,
    arena: &'a Bump,
    validation_cache: &'c mut ValidationCache<'a>,
    issues: IssueList<'a>,
}

impl<'a> Explainer<'_, 'a> {
    fn describe_expected(&self, id: NodeId) -> &'a str {
        self.schema.get_description_cell(id).get_or_init(|| {
            budget::try_consume(
                16 * self.graph[id].expanded_size + self.graph[id].enum_values.map_or(0, <[_]>::len),
            );
            describe_node(self.graph, id).into()
        })
    }

    /// Whether `value` is known to be invalid for the node `id`. A result is meaningless if the budget ran
    /// out while it was computed.
    fn is_invalid(&self, id: NodeId, value: &Value) -> bool {
        !self.issues.is_full() && !self.schema.is_valid_for_node(id, value) && !budget::is_exhausted()
    }

    fn report_issue(&mut self, path: Path<'a>, code: IssueCode, message: &str) {
        self.issues.push(Issue::with_message(path, code, self.arena.alloc_str(message)));
    }

    fn explain_child(&mut self, id: NodeId, value: &Value<'a>, parent: Path<'a>, segment: PathSegment<'a>) {
        let is_invalid = match self.validation_cache.lookup_result(id, value) {
            Some(is_valid) => !is_valid && !self.issues.is_full(),
            None => self.is_invalid(id, value),
        };
        if is_invalid {
            self.explain_value(id, value, parent.join(segment, self.arena));
        }
    }

    fn report_mismatch(&mut self, id: NodeId, code: IssueCode, value: &Value<'a>, path: Path<'a>) {
        let enum_values = self.graph[id]
            .enum_values
            .filter(|enum_values| enum_values.len() > MAX_SHORT_ENUM_LENGTH && self.issues.len() < 16);
        let suggestion = enum_values.and_then(|enum_values| {
            find_nearest_name(value.as_str()?, enum_values.iter().filter_map(Value::as_str))
        });
        let expected = self.describe_expected(id);
        self.issues.push(Issue { suggestion, ..Issue::from_mismatch(path, code, expected, *value) });
    }

    fn explain_value(&mut self, id: NodeId, value: &Value<'a>, path: Path<'a>) {
        let id = self.graph.resolve_alias(id);
        let node = &self.graph[id];
        if node.allowed_types == Types::NONE {
            return self.report_issue(path, IssueCode::NotAllowed, messages::NOT_ALLOWED);
        }
        if !node.allowed_types.allows_value(value) {
            let code = if node.enum_values.is_some() { IssueCode::Enum } else { IssueCode::Type };
            return self.report_mismatch(id, code, value, path);
        }
        let initial_issue_count = self.issues.len();
        match self.schema.find_failed_assertion(id, value) {
            Some("dependentRequired") => {}
            Some(keyword) if !budget::is_exhausted() => {
                self.report_mismatch(id, IssueCode::from_keyword(keyword), value, path)
            }
            _ => {}
        }
        if value.is_object() {
            self.explain_members(id, value, path);
            self.explain_missing_keys(node, value, path);
        }
        for (index, item) in value.items().iter().enumerate() {
            if let Some(id) = node.get_item(index) {
                self.explain_child(id, item, path, PathSegment::Index(index));
            }
        }
        // The issues of unions are listed last.
        let mut unions = Vec::new();
        for subschema in self.schema.get_applicable_subschemas(node, || *value) {
            match subschema {
                Applicable::Conjunct(id) | Applicable::Conditional(id) if self.is_invalid(id, value) => {
                    self.explain_value(id, value, path);
                }
                Applicable::Union(union) => unions.push(union),
                _ => {}
            }
        }
        for union in unions {
            self.explain_union(id, union, value, path);
        }
        if self.issues.len() == initial_issue_count && !budget::is_exhausted() {
            self.explain_whole_value(node, value, path);
        }
    }

    fn explain_members(&mut self, id: NodeId, object: &Value<'a>, path: Path<'a>) {
        let (schema, graph) = (self.schema, self.graph);
        let node = &graph[id];
        for (index, (key, member)) in object.members().iter().enumerate() {
            let mut check_subschema = |schema_id: NodeId, applicator: Applicator| {
                if applicator != Applicator::Properties && graph[schema_id].types == Types::NONE {
                    let mut listed_keys = Vec::new();
                    if !self.issues.is_full()
                        && budget::try_consume(
                            node.expanded_size + node.get_subschemas(Applicator::Properties).len(),
                        )
                    {
                        listed_keys.extend(get_listed_keys(graph.get_conjuncts(id).into_iter()));
                    }
                    let path = path.join(PathSegment::Key(key), self.arena);
                    self.issues.push_unknown_key(path, &mut listed_keys.into_iter(), object.members());
                } else {
                    self.explain_child(schema_id, member, path, PathSegment::Key(key));
                }
            };
            schema.visit_member_subschemas(node, key, index, &mut check_subschema);
            if let Some(names) = node
                .get_subschema(Applicator::PropertyNames)
                .filter(|names| self.is_invalid(*names, &(*key).into()))
            {
                let key_path = path.join(PathSegment::Key(key), self.arena);
                let issue = Issue::with_message(key_path, IssueCode::PropertyNames, "not a valid name");
                let expected = Some(self.describe_expected(names));
                self.issues.push(Issue { expected, ..issue });
            }
        }
    }

    fn explain_missing_keys(&mut self, node: &Node<'a>, object: &Value<'a>, path: Path<'a>) {
        let is_missing =
            |name: &&str| budget::try_consume(object.members().len() / 4) && object.get(name).is_none();
        for name in node.required.iter().copied().filter(is_missing) {
            let expected = node
                .get_property(name, 0)
                .filter(|_| !self.issues.is_full())
                .map(|id| self.describe_expected(id));
            let issue = Issue::with_message(
                path.join(PathSegment::Key(name), self.arena),
                IssueCode::Required,
                messages::MISSING,
            );
            self.issues.push(Issue { expected, ..issue });
        }
        for (trigger, dependents) in node.get_assertion("dependentRequired").unwrap_or_default().members() {
            for name in dependents
                .items()
                .iter()
                .filter_map(Value::as_str)
                .filter(is_missing)
                .filter(|_| !is_missing(trigger))
            {
                let message = format!("{}; needed when {} is given", messages::MISSING, quote(trigger));
                let key_path = path.join(PathSegment::Key(name), self.arena);
                self.report_issue(key_path, IssueCode::DependentRequired, &message);
            }
        }
    }

    fn explain_union(&mut self, id: NodeId, union: &Link<'a>, value: &Value<'a>, path: Path<'a>) {
        let code = IssueCode::from_keyword(union.applicator.as_str());
        let ranked: Vec<NodeId> =
            self.schema.rank_branches(union.targets, value).iter().map(|entry| entry.0).collect();
        let match_count =
            ranked.iter().filter(|branch| self.schema.is_valid_for_node(**branch, value)).take(2).count();
        if match_count == 1
            || (match_count == 2 && union.applicator == Applicator::AnyOf)
            || budget::is_exhausted()
        {
            return;
        }
        match ranked[..] {
            _ if let Some(sets) = self.describe_required_sets(union.targets) => {
                let quantifier = if union.applicator == Applicator::OneOf { "exactly" } else { "at least" };
                self.report_issue(path, code, &format!("needs {quantifier} one of: {sets}"));
            }
            _ if match_count == 2 => self.report_issue(path, code, messages::MULTIPLE_BRANCHES_MATCH),
            [only] => self.explain_value(only, value, path),
            [best, ..] if value.is_container() => match self.check_discriminators(&ranked, value, path) {
                Some(issue) => self.issues.push(issue),
                None => self.explain_value(best, value, path),
            },
            _ => self.report_mismatch(id, code, value, path),
        }
    }

    /// Returns a list such as `"a"; "b" and "c"`, if the branches differ only in `required`.
    fn describe_required_sets(&self, branches: &[NodeId]) -> Option<String> {
        let describe_branch =
            |branch: &NodeId| describe_required_keys(&self.graph[self.graph.resolve_alias(*branch)]);
        Some(branches.iter().take(16).map(describe_branch).collect::<Option<Vec<_>>>()?.join("; "))
    }

    /// Returns an issue for a discriminator of `branches` that is missing from `object` or matches no branch.
    fn check_discriminators(
        &self,
        branches: &[NodeId],
        object: &Value<'a>,
        path: Path<'a>,
    ) -> Option<Issue<'a>> {
        self.graph.find_discriminators(branches).find_map(|Discriminator { key, values }| {
            let received = object.get(key);
            let (code, message) = if received.is_some() {
                (IssueCode::Enum, "")
            } else {
                (IssueCode::Required, messages::MISSING)
            };
            received.is_none_or(|value| !values.contains(&value)).then(|| Issue {
                expected: Some(self.arena.alloc_str(&describe_enum(&values))),
                received,
                ..Issue::with_message(path.join(PathSegment::Key(key), self.arena), code, message)
            })
        })
    }

    /// Checks the keywords that constrain `value` as a whole. It is called when nothing else explains the
    /// failure.
    fn explain_whole_value(&mut self, node: &Node<'a>, value: &Value<'a>, path: Path<'a>) {
        if let Some(excluded) =
            node.get_subschema(Applicator::Not).filter(|not| self.schema.is_valid_for_node(*not, value))
        {
            let message = match describe_required_keys(&self.graph[self.graph.resolve_alias(excluded)]) {
                Some(names) => format!("must not have {names}"),
                None if value.is_container() => "has a form that is not allowed".to_owned(),
                None => format!("must not be {}", self.describe_expected(excluded)),
            };
            self.report_issue(path, IssueCode::Not, &message);
        } else if let Some(item) = node.get_subschema(Applicator::Contains) {
            let min = node.get_assertion("minContains").map_or("1".into(), Value::to_json);
            let count = node
                .get_assertion("maxContains")
                .map_or(format!("at least {min}"), |max| format!("{min} to {max}"));
            let message = format!("{count} of its items must be {}", self.describe_expected(item));
            self.report_issue(path, IssueCode::Contains, &message);
        } else {
            let keyword = node.links.last().map(|link| link.applicator.as_str());
            let code = keyword.map_or(IssueCode::Schema, IssueCode::from_keyword);
            self.report_issue(path, code, messages::CONSTRAINT_VIOLATED);
        }
    }
}

/// Returns a list such as `"a" and "b"`, if `required` is the node's only constraint.
fn describe_required_keys(node: &Node) -> Option<String> {
    let names: Vec<_> = node.required.iter().take(8).map(|name| quote(name)).collect();
    (!names.is_empty() && node.links.is_empty() && node.assertions.is_empty()).then(|| names.join(" and "))
}
