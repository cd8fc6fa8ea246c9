//! Checks one schema, exactly as written, against a row of the provider table.

use std::collections::HashSet;

use super::finding::{FindingCode as Code, FindingLog};
use super::spelling::{describe_unenforced_format, find_intended_keyword};
use super::validity::{check_keyword_value, check_schema_validity};
use crate::json::{Path, PathSegment, Value};
use crate::provider::{
    AdditionalPropertiesSupport, MetaKeywordSupport, NullSupport, ReferenceSupport, RequestBudget, Rules,
    SchemaBudget, ToleratedKeywords, UnionSiblings,
};
use crate::schema::{Applicator, Pattern, SubschemaKeyword, Types};
use crate::text::{quote, truncate_text};

const COMBINATORS: [&str; 6] = ["anyOf", "oneOf", "allOf", "not", "enum", "const"];

/// Checks the `schema` at `path`, and returns how much of the request budget it uses.
pub(super) fn check_schema<'a>(
    schema: Value<'a>,
    path: Path<'a>,
    rules: &Rules,
    findings: &mut FindingLog<'a>,
) -> RequestBudget {
    if !check_schema_validity(schema, path, rules, findings) {
        return RequestBudget::default();
    }
    let mut walker =
        SchemaWalker { rules, findings, used: SchemaBudget::default(), cost: RequestBudget::default() };
    if !schema.is_object()
        || parse_types(schema) != Some(Types::OBJECT)
        || schema.get_or_null("type").is_container()
    {
        walker.findings.add_finding(path, Code::RootType, &[]);
    }
    if schema.is_object() {
        walker.check_node(schema, path, 0, true);
    }
    for (limit, unit) in rules.schema_budget.find_exceeded_limits(walker.used) {
        walker.findings.add_finding(path, Code::SchemaBudget, &[&limit.to_string(), unit]);
    }
    walker.cost
}

pub(super) fn lacks_description(object: Value) -> bool {
    object.get_or_null("description").as_str().is_none_or(|text| text.trim().is_empty())
}

fn parse_types(schema: Value) -> Option<Types> {
    let type_value = schema.get("type")?;
    let names = type_value.items().iter().chain([&type_value]).filter_map(Value::as_str);
    Some(names.filter_map(Types::from_name).fold(Types::NONE, Types::union))
}

struct SchemaWalker<'w, 'a> {
    rules: &'w Rules,
    findings: &'w mut FindingLog<'a>,
    used: SchemaBudget,
    cost: RequestBudget,
}

impl<'a> SchemaWalker<'_, 'a> {
    fn join_key(&self, path: Path<'a>, key: &'a str) -> Path<'a> {
        path.join(PathSegment::Key(key), self.findings.get_arena())
    }

    /// `depth` counts the objects and arrays around the value that `schema` describes.
    fn check_node(&mut self, schema: Value<'a>, path: Path<'a>, depth: usize, is_root: bool) {
        let rules = self.rules;
        let rejects_unknown_keywords = rules.tolerated_keywords != ToleratedKeywords::All;
        match schema {
            Value::Object(_) => {}
            Value::Bool(_) if rejects_unknown_keywords => {
                return self.findings.add_finding(path, Code::BooleanSchema, &[]);
            }
            _ if rules.is_openapi => {
                return self.findings.add_finding(path, Code::InvalidSchema, &["a schema must be an object"]);
            }
            _ => return,
        }
        let types = parse_types(schema).filter(|types| *types != Types::ALL).unwrap_or(Types::NONE);
        let has_keyword = |keyword: &&str| schema.get(keyword).is_some();
        // An enum without `type` is accepted only by dialects that support `type` arrays.
        let has_implied_type =
            rules.null == NullSupport::BranchOrType && ["enum", "const"].iter().any(has_keyword);
        if rejects_unknown_keywords
            && !is_root
            && !has_implied_type
            && !["type", "anyOf", "oneOf", "allOf", "$ref"].iter().any(has_keyword)
        {
            self.findings.add_finding(path, Code::NoType, &[]);
        }
        if types.contains(Types::ARRAY) && rules.requires_array_items && !has_keyword(&"items") {
            self.findings.add_finding(path, Code::NoItems, &[]);
        }
        if types.contains(Types::OBJECT) || has_keyword(&"properties") {
            self.check_object(schema, path, is_root);
        }
        self.check_siblings(schema, path, types);
        self.cost.unions += usize::from(has_keyword(&"anyOf") || schema.get_or_null("type").is_container());
        let child_depth = depth + usize::from(types.intersects(Types::OBJECT | Types::ARRAY));
        self.used.depth = self.used.depth.max(child_depth);

        for &(keyword, value) in schema.members() {
            let path = self.join_key(path, keyword);
            if let Some(intended) = find_intended_keyword(schema, keyword) {
                self.findings.add_finding(path, Code::UnknownKeyword, &[intended]);
            }
            if let Some(expected) = check_keyword_value(keyword, value, rules) {
                self.findings.add_finding(
                    path,
                    Code::InvalidSchema,
                    &[&truncate_text(keyword, 64), " must be ", expected],
                );
            } else if is_root && !rules.allows_root_combinators && COMBINATORS.contains(&keyword) {
                self.findings.add_finding(path, Code::RootCombinator, &[keyword]);
            } else if !self.check_keyword(keyword, value, path) {
                continue;
            }
            if keyword == "format"
                && parse_types(schema).is_none_or(|types| types.contains(Types::STRING))
                && let Some(message) = describe_unenforced_format(schema)
            {
                self.findings.add_finding(path, Code::UnknownFormat, &[&message]);
            }
            let is_in_place = Applicator::from_code(keyword).is_some_and(Applicator::is_in_place);
            self.check_subschemas(keyword, value, path, if is_in_place { depth } else { child_depth });
        }
    }

    fn check_subschemas(&mut self, keyword: &str, value: Value<'a>, path: Path<'a>, depth: usize) {
        let Some(kind) = SubschemaKeyword::from_keyword(keyword) else { return };
        match value {
            _ if kind.is_map() => {
                let depth = if kind == SubschemaKeyword::Definitions { 0 } else { depth };
                for &(name, schema) in value.members() {
                    self.used.characters += name.len();
                    self.check_node(schema, self.join_key(path, name), depth, false);
                }
            }
            Value::Bool(_) if keyword == "additionalProperties" => {}
            Value::Array(schemas) => {
                for (index, schema) in schemas.iter().enumerate() {
                    self.check_node(
                        *schema,
                        path.join(PathSegment::Index(index), self.findings.get_arena()),
                        depth,
                        false,
                    );
                }
            }
            _ => self.check_node(value, path, depth, false),
        }
    }

    /// Checks one keyword, and returns whether the dialect supports it.
    fn check_keyword(&mut self, keyword: &'a str, value: Value<'a>, path: Path<'a>) -> bool {
        let rules = self.rules;
        if rules.dropped_keywords.contains(&keyword) {
            self.findings.add_finding(path, Code::DroppedKeyword, &[keyword]);
            return false;
        }
        let is_supported = match keyword {
            "$schema" | "$id" if rules.meta_keywords == MetaKeywordSupport::Unsupported => false,
            "$schema" if rules.meta_keywords == MetaKeywordSupport::LatestDraft => {
                value.as_str().is_some_and(|uri| uri.contains("/2020-12/"))
            }
            "type" | "description" | "properties" | "required" | "items" | "enum" => true,
            _ if rules.tolerated_keywords == ToleratedKeywords::All => {
                !rules.exceeds_bound_limit(keyword, value)
            }
            "additionalProperties" => rules.additional_properties != AdditionalPropertiesSupport::Unsupported,
            "anyOf" => rules.allows_unions,
            _ if keyword == "$ref" || is_definitions_keyword(keyword) => {
                rules.references != ReferenceSupport::Unsupported
            }
            _ => rules.supports_assertion(keyword, value) || rules.tolerates_keyword(keyword),
        };
        if !is_supported {
            // If the keyword itself is supported, the message must name the unsupported value.
            let is_known = rules.assertions.contains(&keyword)
                || (keyword == "$schema" && rules.meta_keywords == MetaKeywordSupport::LatestDraft);
            let value =
                if is_known { [": ", &truncate_text(&value.to_json(), 64)].concat() } else { String::new() };
            self.findings.add_finding(path, Code::UnsupportedKeyword, &[&truncate_text(keyword, 64), &value]);
            return false;
        }
        match keyword {
            "type" if rules.tolerated_keywords == ToleratedKeywords::All => {}
            "type" if value.is_container() && rules.null != NullSupport::BranchOrType => {
                self.findings.add_finding(path, Code::UnsupportedType, &["an array of types"]);
            }
            "type" if value.as_str() == Some("null") && rules.null == NullSupport::Unsupported => {
                self.findings.add_finding(path, Code::UnsupportedType, &["null"]);
            }
            "enum" => self.check_enum_members(value.items(), path),
            "const" if rules.tolerated_keywords != ToleratedKeywords::All => {
                self.check_enum_members(&[value], path)
            }
            "pattern" => self.check_pattern(value.as_str().unwrap_or_default(), path),
            "patternProperties" => value
                .members()
                .iter()
                .for_each(|member| self.check_pattern(member.0, self.join_key(path, member.0))),
            "maxItems" => {
                let count = value.as_f64().or_else(|| value.as_str()?.parse::<u32>().ok().map(f64::from));
                self.used.max_items = self.used.max_items.saturating_add(count.unwrap_or_default() as usize);
            }
            "$ref" if rules.requires_plain_references && !value.as_str().is_some_and(is_plain_reference) => {
                self.findings.add_finding(path, Code::RefTarget, &[]);
            }
            "allOf" if rules.tolerated_keywords != ToleratedKeywords::All && value.items().len() > 1 => {
                let is_composite =
                    |operand: &Value| ["$ref", "anyOf", "allOf"].iter().any(|key| operand.get(key).is_some());
                if value.items().iter().any(is_composite) {
                    self.findings.add_finding(
                        path,
                        Code::UnsupportedKeyword,
                        &["allOf over $ref, anyOf or allOf"],
                    );
                }
            }
            _ => {}
        }
        true
    }

    fn check_pattern(&mut self, source: &str, path: Path<'a>) {
        let unsupported = Pattern::parse(source, self.findings.get_arena())
            .ok()
            .and_then(|pattern| self.rules.patterns.find_unsupported_feature(&pattern));
        if let Some(feature) = unsupported {
            self.findings.add_finding(path, Code::UnsupportedPattern, &[feature]);
        }
    }

    fn check_enum_members(&mut self, members: &[Value<'a>], path: Path<'a>) {
        if let Some(unsupported) = members.iter().find(|member| !self.rules.allows_enum_member(member)) {
            self.findings.add_finding(path, Code::EnumMember, &[&truncate_text(&unsupported.to_json(), 64)]);
        }
        let characters = SchemaBudget::count_enum_characters(members);
        self.used.enum_members += members.len();
        self.used.characters += characters;
        if members.len() > SchemaBudget::LONG_ENUM_THRESHOLD {
            self.used.long_enum_characters = self.used.long_enum_characters.max(characters);
        }
    }

    fn check_object(&mut self, schema: Value<'a>, path: Path<'a>, is_root: bool) {
        let (rules, properties) = (self.rules, schema.get_or_null("properties").members());
        if properties.is_empty()
            && if is_root { rules.requires_one_property } else { !rules.allows_empty_objects }
        {
            self.findings.add_finding(path, Code::NoProperties, &["an object must declare a property"]);
        } else if is_root && rules.requires_root_properties && schema.get("properties").is_none() {
            self.findings.add_finding(
                path,
                Code::NoProperties,
                &["the root must have properties, though it may be empty"],
            );
        }
        if rules.additional_properties == AdditionalPropertiesSupport::MustBeFalse
            && schema.get_or_null("additionalProperties") != false.into()
        {
            self.findings.add_finding(path, Code::OpenObject, &[]);
        }
        let required_names = || schema.get_or_null("required").items().iter().filter_map(Value::as_str);
        let mut undeclared: HashSet<&str> = required_names().collect();
        let (properties_path, name_rule) =
            (self.join_key(path, "properties"), rules.get_property_name_rule(is_root));
        self.used.properties += properties.len();
        for &(name, property) in properties {
            let path = self.join_key(properties_path, name);
            if let Some(name_rule) = name_rule.filter(|name_rule| !name_rule.allows_name(name)) {
                self.findings.add_finding(path, Code::PropertyName, &[&name_rule.format_requirement()]);
            }
            let is_optional = !undeclared.remove(name);
            self.cost.optional_properties += usize::from(is_optional);
            for (is_violated, code) in [
                (is_optional && rules.requires_all_properties, Code::NotRequired),
                (rules.requires_property_description && lacks_description(property), Code::NoDescription),
                (
                    is_root && !rules.allows_boolean_properties && matches!(property, Value::Bool(_)),
                    Code::BooleanSchema,
                ),
            ] {
                if is_violated {
                    self.findings.add_finding(path, code, &[]);
                }
            }
        }
        for name in required_names().filter(|name| rules.requires_declared_names && undeclared.contains(name))
        {
            self.findings.add_finding(
                self.join_key(path, "required"),
                Code::UndeclaredRequired,
                &[&quote(name)],
            );
        }
    }

    /// Reports keywords that are supported individually, but not together.
    fn check_siblings(&mut self, schema: Value<'a>, path: Path<'a>, types: Types) {
        let rules = self.rules;
        let (has_reference, has_union) = (schema.get("$ref").is_some(), schema.get("anyOf").is_some());
        let has_type_array = schema.get_or_null("type").is_container();
        let requires_matching_type = rules.additional_properties == AdditionalPropertiesSupport::Unsupported
            && rules.tolerated_keywords != ToleratedKeywords::All;
        for &(keyword, _) in schema.members() {
            let is_structural = matches!(keyword, "type" | "properties");
            let conflict = match (keyword, rules.union_siblings) {
                _ if has_reference
                    && rules.requires_plain_references
                    && rules.references != ReferenceSupport::Unsupported
                    && !(keyword.starts_with('$') || is_definitions_keyword(keyword)) =>
                {
                    "$ref"
                }
                ("anyOf", _) => continue,
                (_, UnionSiblings::None) if has_union => "anyOf",
                (_, UnionSiblings::NonStructural) if has_union && is_structural => "anyOf",
                ("enum", _) if has_type_array && !rules.allows_enum_with_type_array => "an array of types",
                ("items", _) if requires_matching_type && !types.contains(Types::ARRAY) => {
                    "any type but array"
                }
                ("properties" | "required", _)
                    if requires_matching_type && !types.contains(Types::OBJECT) =>
                {
                    "any type but object"
                }
                _ => continue,
            };
            self.findings.add_finding(
                self.join_key(path, keyword),
                Code::Sibling,
                &[&truncate_text(keyword, 64), " cannot be combined with ", conflict],
            );
        }
    }
}

fn is_definitions_keyword(keyword: &str) -> bool {
    SubschemaKeyword::from_keyword(keyword) == Some(SubschemaKeyword::Definitions)
}

/// Whether `reference` points to the root or to one of its definitions.
fn is_plain_reference(reference: &str) -> bool {
    let target = reference.strip_prefix("#/").and_then(|pointer| pointer.split_once('/'));
    reference == "#"
        || target.is_some_and(|(keyword, name)| is_definitions_keyword(keyword) && !name.contains('/'))
}
