//! The recursive descent that rewrites a schema in a dialect's keywords, and derives its encoding.

mod arrays;

use bumpalo::Bump;

use super::alternatives::{
    Disjunction, Expansion, allows_any_value, collect_disjunction, expand_schema, unite_types,
};
use super::array_shape::ArrayShape;
use super::attempt::{Attempt, AttemptResult, estimate_bytes};
use super::change::{Change, ChangeCode};
use super::constraints::{add_shared_annotations, add_variant_assertions, add_variant_descriptions};
use super::context::{Context, ConvertOptions};
use super::definitions::{ContainerKey, Definitions};
use super::json_text::{JsonTextReason, Structured, format_schema_sentence, lower_to_json_text};
use super::lowered::LoweredSchema;
use super::object_builder::{ObjectBuilder, encode_null_inline};
use super::object_shape::MergedObjectShape;
use super::passthrough::{PassthroughEmitter, PassthroughStyle, emit_disjunction};
use super::position::Position;
use super::variants::{Variant, VariantKind, group_variants};
use crate::codec::{Branch, Encoding, Field, KEY, ObjectEncoding, Plan, RestEncoding, VALUE};
use crate::json::Value;
use crate::provider::{AdditionalPropertiesSupport, NullSupport, RequestBudget};
use crate::schema::{Emitter, Graph, Keywords, Types};
use crate::text::quote;

pub struct ConvertedSchema<'a> {
    pub schema: Value<'a>,
    pub plan: Plan<'a>,
    pub changes: Vec<Change<'a>>,
    /// How much of the request budget the schema uses, at the greatest depth that the other limits allow.
    /// If that exceeds the budget of a whole request, `schema` is a shallower version that uses less.
    pub cost: RequestBudget,
}

type LowerResult<'a> = AttemptResult<LoweredSchema<'a>>;

/// Runs one conversion attempt.
pub(super) struct Lowerer<'g, 'a> {
    context: Context<'g, 'a>,
    definitions: Definitions<'a>,
    passthrough: PassthroughEmitter<'g, 'a>,
}

impl<'g, 'a> Lowerer<'g, 'a> {
    pub fn new(graph: &'g Graph<'a>, options: ConvertOptions, attempt: Attempt, arena: &'a Bump) -> Self {
        let style = PassthroughStyle::new(graph, options.rules, options.explain, arena);
        Self {
            context: Context::new(graph, options, attempt, arena),
            definitions: Definitions::new(attempt.shares_definitions),
            passthrough: Emitter::new(graph, arena, style),
        }
    }

    pub fn get_context(&mut self) -> &mut Context<'g, 'a> {
        &mut self.context
    }

    /// Emits the root without restructuring it, for a dialect that accepts any keyword.
    pub fn emit_root_keywords(&mut self) -> Keywords<'a> {
        self.passthrough.emit_root(Graph::ENTRY)
    }

    /// Adds the definitions to `root`, and ends the attempt.
    pub fn finish_conversion(self, mut root: LoweredSchema<'a>) -> ConvertedSchema<'a> {
        let Self { mut context, definitions, mut passthrough } = self;
        let arena = context.get_arena();
        root.keywords
            .extend(passthrough.emit_definitions().or_else(|| definitions.create_defs_keyword(arena)));
        let plan =
            Plan { root: root.encoding.collapse_identity(), shared: definitions.collect_encodings(arena) };
        let schema = root.into_value(&mut context);
        let cost = context.get_budget().get_request_cost();
        let mut changes = context.into_changes();
        changes.append(&mut passthrough.style.into_changes());
        ConvertedSchema { schema, plan, changes, cost }
    }

    pub fn lower_schema(&mut self, schema: &Disjunction, position: Position<'a>) -> LowerResult<'a> {
        if self.context.get_rules().allows_any_keyword {
            let keywords = emit_disjunction(&mut self.passthrough, schema, self.context.get_arena());
            self.context.get_budget().add_bytes(estimate_bytes(Value::Object(&keywords)));
            return Ok(LoweredSchema::new(keywords, Encoding::Identity));
        }
        let expansion = expand_schema(&mut self.context, schema, Types::ALL)?;
        self.lower_expansion(schema, &expansion, position.with_path_of(schema, self.context.get_graph()))
    }

    /// Lowers the `expansion` of `schema`, as structure if possible and otherwise as JSON text.
    pub fn lower_expansion(
        &mut self,
        schema: &Disjunction,
        expansion: &Expansion,
        position: Position<'a>,
    ) -> LowerResult<'a> {
        let types = unite_types(&expansion.alternatives);
        let structured = if types.intersects(Types::OBJECT | Types::ARRAY) {
            self.lower_container(expansion, position)?
        } else {
            self.lower_inline(expansion, position)?
        };
        let mut lowered = match structured {
            Ok(lowered) => {
                LoweredSchema { is_nullable: types.contains(Types::NULL) && types != Types::NULL, ..lowered }
            }
            Err(reason) => lower_to_json_text(&mut self.context, schema, types, reason, position.get_path()),
        };
        add_shared_annotations(&self.context, &mut lowered, &expansion.alternatives);
        self.context.get_budget().consume_work(4)?;
        Ok(lowered)
    }

    /// Lowers a container inline, or returns a reference to its definition.
    fn lower_container(
        &mut self,
        expansion: &Expansion,
        position: Position<'a>,
    ) -> AttemptResult<Structured<LoweredSchema<'a>>> {
        let key = ContainerKey::new(&expansion.alternatives);
        if let Some(reference) = self.definitions.find_reference(&mut self.context, &key, position)? {
            return Ok(reference);
        }
        if !self.context.get_budget().allows_container_at(position.get_depth()) {
            return Ok(Err(JsonTextReason::TooDeep));
        }
        self.definitions.enter_container(key, position);
        let result = self.lower_inline(expansion, position)?;
        Ok(self.definitions.exit_container(&mut self.context, result, position))
    }

    /// Lowers each variant of `expansion`, and joins them in an `anyOf` if there are several.
    fn lower_inline(
        &mut self,
        expansion: &Expansion,
        position: Position<'a>,
    ) -> AttemptResult<Structured<LoweredSchema<'a>>> {
        let variants = match group_variants(&mut self.context, expansion, position)? {
            Ok(variants) => variants,
            Err(reason) => return Ok(Err(reason)),
        };
        let mut schemas = Vec::with_capacity(variants.len());
        for variant in &variants {
            schemas.push(self.lower_variant(variant, expansion, position)?);
        }
        let (arena, context) = (self.context.get_arena(), &mut self.context);
        if schemas.len() > 1 {
            let branches =
                arena.alloc_slice_fill_iter(variants.iter().zip(&schemas).map(|(variant, lowered)| Branch {
                    wire_types: variant.get_wire_types(),
                    original_types: variant.types,
                    encoding: lowered.encoding,
                }));
            let any_of = Value::array(arena, schemas.into_iter().map(|lowered| lowered.into_value(context)));
            return Ok(Ok(LoweredSchema::new(
                bumpalo::vec![in arena; ("anyOf", any_of)],
                Encoding::Union(branches),
            )));
        }
        Ok(match schemas.pop() {
            Some(only) => Ok(only),
            None if unite_types(&expansion.alternatives) != Types::NULL => Err(JsonTextReason::FreeForm),
            None if context.get_rules().null == NullSupport::Unsupported => {
                Ok(LoweredSchema::from_stringified_enum(context, &[Value::Null], position.get_path()))
            }
            None => Ok(LoweredSchema::from_types(Types::NULL, Encoding::Identity, arena)),
        })
    }

    pub fn lower_variant(
        &mut self,
        variant: &Variant<'_, 'a>,
        expansion: &Expansion,
        position: Position<'a>,
    ) -> LowerResult<'a> {
        let (graph, arena) = (self.context.get_graph(), self.context.get_arena());
        let mut lowered = match &variant.kind {
            VariantKind::Scalar => LoweredSchema::from_types(variant.types, Encoding::Identity, arena),
            VariantKind::Enum(members) => LoweredSchema::from_enum(variant.types, members, arena),
            VariantKind::StringEnum(members) => {
                LoweredSchema::from_stringified_enum(&mut self.context, members, position.get_path())
            }
            VariantKind::Array => {
                let shapes =
                    variant.alternatives.iter().map(|alternative| ArrayShape::new(alternative, graph));
                self.lower_array(
                    &collect_disjunction(shapes.flat_map(ArrayShape::into_item_schemas)),
                    position,
                )?
            }
            VariantKind::PrefixItems => self.lower_prefix_items(variant.alternatives[0], position)?,
            VariantKind::Tuple => self.lower_tuple(variant.alternatives[0], position)?,
            VariantKind::Object(merged) => self.lower_object(merged, position)?,
            VariantKind::Map(merged) => self.lower_map(&merged.get_additional_schema(), position)?,
        };
        add_variant_descriptions(&mut self.context, &mut lowered, variant, &expansion.alternatives)?;
        add_variant_assertions(&mut self.context, &mut lowered, variant, position.get_path())?;
        Ok(lowered)
    }

    /// Lowers the `schema` of a property or item of the container at `parent`.
    fn lower_child(
        &mut self,
        schema: &Disjunction,
        is_required: bool,
        parent: Position<'a>,
    ) -> LowerResult<'a> {
        let (graph, rules) = (self.context.get_graph(), self.context.get_rules());
        // A nullable child may get a wrapper object, which adds a level.
        let may_be_wrapped = (rules.null == NullSupport::Unsupported
            || (rules.requires_all_properties && !is_required))
            && schema.iter().any(|conjunction| conjunction.may_allow_null(graph));
        self.lower_schema(schema, parent.descend(1 + usize::from(may_be_wrapped), is_required))
    }

    /// Returns the encoding and finished schema of a child that is not a declared property, and so cannot be
    /// omitted.
    fn lower_element(
        &mut self,
        schema: &Disjunction,
        parent: Position<'a>,
    ) -> AttemptResult<(Encoding<'a>, Value<'a>)> {
        let lowered = self.lower_child(schema, true, parent)?;
        let lowered = encode_null_inline(&mut self.context, lowered, parent.get_path())?;
        Ok((lowered.encoding.collapse_identity(), lowered.into_value(&mut self.context)))
    }

    fn lower_map(&mut self, values: &Disjunction, position: Position<'a>) -> LowerResult<'a> {
        let (arena, path) = (self.context.get_arena(), position.get_path());
        self.context.record_change(path, ChangeCode::MapAsPairs, "");
        let value = self.lower_child(values, true, position.descend(1, true))?;
        let context = &mut self.context;
        let value = encode_null_inline(context, value, path)?;
        let mut pair = ObjectBuilder::new(path, arena);
        pair.add_property(
            context,
            KEY,
            LoweredSchema::from_types(Types::STRING, Encoding::Identity, arena),
            true,
        )?;
        let value_encoding = pair.add_property(context, VALUE, value, true)?.encoding;
        let pair_schema = pair.build_schema(context, |_| Encoding::Identity).into_value(context);
        let mut lowered =
            LoweredSchema::from_types(Types::ARRAY, Encoding::Pairs(arena.alloc(value_encoding)), arena);
        lowered.keywords.push(("items", pair_schema));
        lowered.sentences.push("A map, as a list of pairs with distinct keys.");
        Ok(lowered)
    }

    fn lower_object(
        &mut self,
        merged: &MergedObjectShape<'_, 'a>,
        position: Position<'a>,
    ) -> LowerResult<'a> {
        let (rules, arena) = (self.context.get_rules(), self.context.get_arena());
        let wire_names = (rules.get_property_name_rule(position.is_root()))
            .map(|rule| rule.assign_wire_names(&merged.names, arena))
            .filter(|wire_names| *wire_names != merged.names);
        let mut builder =
            self.lower_properties(merged, wire_names.as_ref().unwrap_or(&merged.names), position)?;

        let clear_list = builder.add_clear_list(&mut self.context)?;
        let (additional, support) = (merged.get_additional_schema(), rules.additional_properties);
        let (rest, mut additional_keyword) = if additional.is_empty() {
            (builder.add_placeholder_if_required(&mut self.context, position.is_root())?, None)
        } else if support == AdditionalPropertiesSupport::Any && wire_names.is_none() {
            let (encoding, schema) = self.lower_inline_additional(&additional, position)?;
            (RestEncoding::Inline(encoding), Some(schema))
        } else {
            (
                RestEncoding::Collected(self.lower_collected_additional(
                    &mut builder,
                    &additional,
                    position,
                )?),
                None,
            )
        };
        if support == AdditionalPropertiesSupport::Any && merged.is_closed() {
            additional_keyword.get_or_insert(false.into());
        } else if support == AdditionalPropertiesSupport::MustBeFalse && !merged.is_closed() {
            self.context.record_change(position.get_path(), ChangeCode::Closed, "");
        }
        let mut lowered = builder.build_schema(&self.context, |fields| {
            Encoding::Object(arena.alloc(ObjectEncoding {
                fields,
                rest,
                clear_list,
                is_open: !additional.is_empty(),
            }))
        });
        lowered.keywords.extend(additional_keyword.map(|schema| ("additionalProperties", schema)));
        Ok(lowered)
    }

    /// Returns a builder that has the declared properties of `merged`, under their `wire_names`.
    fn lower_properties(
        &mut self,
        merged: &MergedObjectShape<'_, 'a>,
        wire_names: &[&'a str],
        position: Position<'a>,
    ) -> AttemptResult<ObjectBuilder<'a>> {
        let (graph, arena) = (self.context.get_graph(), self.context.get_arena());
        let mut builder = ObjectBuilder::new(position.get_path(), arena);
        for (index, (&name, &wire_name)) in merged.names.iter().zip(wire_names).enumerate() {
            self.context.get_budget().consume_work(merged.shapes.len() * (1 + merged.names.len() / 64))?;
            let schema = merged.get_property_schema(graph, name, index);
            let is_required = merged.required.contains(&name);
            if !is_required && !schema.iter().any(|conjunction| conjunction.may_be_satisfiable(graph)) {
                continue;
            }
            let path = position.with_path_of(&schema, graph).get_path();
            let mut lowered = self.lower_child(&schema, is_required, position)?;
            lowered.default_is_null = lowered.default_is_null && merged.can_omit_property(graph, name);
            if wire_name != name {
                self.context.record_change(path, ChangeCode::PropertyRenamed, wire_name);
                lowered.sentences.push(arena.alloc_str(&format!("Stands for {}.", quote(name))));
            }
            if !is_required && lowered.default_is_null && lowered.allows_null() {
                builder.mark_default_null(wire_name, name);
            }
            let field = builder.add_property_at(&mut self.context, wire_name, lowered, is_required, path)?;
            let discriminator_values = merged
                .get_discriminator_values(name)
                .map_or(&[][..], |values| arena.alloc_slice_copy(values));
            builder.push_field(Field { name, discriminator_values, ..field });
        }
        Ok(builder)
    }

    /// Returns the encoding of additional properties, and the value of the `additionalProperties` keyword.
    fn lower_inline_additional(
        &mut self,
        schema: &Disjunction,
        position: Position<'a>,
    ) -> AttemptResult<(Encoding<'a>, Value<'a>)> {
        if allows_any_value(self.context.get_graph(), schema) {
            return Ok((Encoding::Identity, true.into()));
        }
        self.lower_element(schema, position)
    }

    /// Adds to `builder` the synthetic property that collects all additional properties.
    fn lower_collected_additional(
        &mut self,
        builder: &mut ObjectBuilder<'a>,
        schema: &Disjunction,
        position: Position<'a>,
    ) -> AttemptResult<Field<'a>> {
        let (rules, arena, path) = (self.context.get_rules(), self.context.get_arena(), position.get_path());
        let name = builder.create_unused_name("other_properties", arena);
        self.context.record_change(path, ChangeCode::AdditionalPropertiesCollected, name);
        let is_unconstrained = allows_any_value(self.context.get_graph(), schema);
        let mut lowered = if rules.allows_any_keyword {
            let mut object = LoweredSchema::from_types(Types::OBJECT, Encoding::Identity, arena);
            object.keywords.push(("additionalProperties", self.lower_inline_additional(schema, position)?.1));
            object
        } else if is_unconstrained || position.get_depth() + 4 > rules.schema_budget.depth {
            let reason = JsonTextReason::FreeForm;
            let mut text =
                lower_to_json_text(&mut self.context, &Disjunction::new(), Types::OBJECT, reason, path);
            if !is_unconstrained {
                let prefix = "Its values must fit this JSON Schema: ";
                text.sentences.push(format_schema_sentence(&self.context, prefix, schema));
            }
            text
        } else {
            self.lower_map(schema, position.descend(1, true))?
        };
        lowered.sentences.insert(0, "Any properties besides those listed.");
        builder.add_property(&mut self.context, name, lowered, false)
    }
}
