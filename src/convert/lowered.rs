//! A wire schema under construction, with its encoding.

use bumpalo::Bump;

use super::attempt::NODE_BYTES;
use super::change::ChangeCode;
use super::context::Context;
use super::descriptions::append_description;
use crate::codec::Encoding;
use crate::json::{Member, Path, Value, object};
use crate::provider::NullSupport;
use crate::schema::{Keywords, Types, create_type_keyword};

/// A wire schema whose nullability and description are not yet in its `keywords`.
#[derive(Clone)]
pub(super) struct LoweredSchema<'a> {
    pub keywords: Keywords<'a>,
    pub encoding: Encoding<'a>,
    /// The lines of the description.
    pub sentences: Vec<&'a str>,
    /// The value may be null, but `keywords` do not allow it yet.
    pub is_nullable: bool,
    pub default_is_null: bool,
}

impl<'a> LoweredSchema<'a> {
    pub fn new(keywords: Keywords<'a>, encoding: Encoding<'a>) -> Self {
        Self { keywords, encoding, sentences: Vec::new(), is_nullable: false, default_is_null: false }
    }

    pub fn from_types(types: Types, encoding: Encoding<'a>, arena: &'a Bump) -> Self {
        let mut keywords = Keywords::with_capacity_in(5, arena);
        keywords.extend(create_type_keyword(types, arena));
        Self::new(keywords, encoding)
    }

    pub fn from_enum(types: Types, members: &[Value<'a>], arena: &'a Bump) -> Self {
        let mut lowered = Self::from_types(types, Encoding::Identity, arena);
        lowered.keywords.push(("enum", Value::array(arena, members.iter().copied())));
        lowered
    }

    /// An enum of the JSON text of each member. Strings are unquoted, unless that creates a duplicate.
    pub fn from_stringified_enum(
        context: &mut Context<'_, 'a>,
        members: &[Value<'a>],
        path: Path<'a>,
    ) -> Self {
        let arena = context.get_arena();
        let pair_with_json = |member: &Value<'a>| (&*arena.alloc_str(&member.to_json()), *member);
        let pair_with_text = |member: &Value<'a>| match member.as_str() {
            Some(text) if !text.is_empty() => (text, *member),
            _ => pair_with_json(member),
        };
        let mut pairs: Vec<Member> = members.iter().map(pair_with_text).collect();
        let mut seen = std::collections::HashSet::new();
        if !pairs.iter().all(|(text, _)| seen.insert(*text)) {
            pairs = members.iter().map(pair_with_json).collect();
        }
        context.record_change(path, ChangeCode::EnumAsStrings, "");
        let strings: Vec<Value> = pairs.iter().map(|pair| pair.0.into()).collect();
        let encoding = Encoding::StringEnum(arena.alloc_slice_copy(&pairs));
        Self { encoding, ..Self::from_enum(Types::STRING, &strings, arena) }
    }

    /// The value of `type`, if it is a single name.
    pub fn get_type_name(&self) -> Option<&str> {
        Value::Object(&self.keywords).get_or_null("type").as_str()
    }

    pub fn allows_null(&self) -> bool {
        self.is_nullable || self.get_type_name() == Some("null")
    }

    /// Rewrites `keywords` to allow null.
    pub fn add_null_type(&mut self, context: &Context<'_, 'a>) {
        let arena = context.get_arena();
        let (schema, null_schema) = (Value::object(arena, &self.keywords), object!(arena, "type" => "null"));
        if schema == null_schema {
            return;
        }
        let is_plain_scalar =
            schema.get("enum").is_none() && !matches!(self.get_type_name(), None | Some("object" | "array"));
        if is_plain_scalar && context.get_rules().null == NullSupport::BranchOrType {
            self.keywords[0].1 = Value::array(arena, [schema.get_or_null("type"), "null".into()]);
        } else {
            let branches = schema.get("anyOf").map_or(std::slice::from_ref(&schema), |any_of| any_of.items());
            let any_of = Value::array(arena, branches.iter().copied().chain([null_schema]));
            self.keywords = bumpalo::vec![in arena; ("anyOf", any_of)];
        }
        self.is_nullable = false;
    }

    /// Returns the finished schema, with its description after its type, and adds it to the budget.
    pub fn into_value(mut self, context: &mut Context<'_, 'a>) -> Value<'a> {
        let arena = context.get_arena();
        if !self.sentences.is_empty() {
            // `$ref` may have no sibling keywords.
            if matches!(self.keywords[..], [("$ref", _), ..]) && !context.get_rules().allows_any_keyword {
                let reference = Value::object(arena, &self.keywords);
                self.keywords = bumpalo::vec![in arena; ("anyOf", Value::array(arena, [reference]))];
            }
            context.get_budget().add_bytes(append_description(&mut self.keywords, &self.sentences, arena));
        }
        context.get_budget().add_bytes(NODE_BYTES);
        let is_union =
            |(keyword, value): &Member| *keyword == "anyOf" || (*keyword == "type" && value.is_container());
        if self.keywords.iter().any(is_union) {
            context.get_budget().count_union();
        }
        Value::Object(self.keywords.into_bump_slice())
    }
}
