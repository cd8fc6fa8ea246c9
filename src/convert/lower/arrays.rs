//! Lowers arrays and tuples.

use super::{LowerResult, Lowerer};
use crate::codec::{Encoding, ObjectEncoding, RestEncoding};
use crate::convert::alternatives::{Alternative, Disjunction};
use crate::convert::array_shape::ArrayShape;
use crate::convert::attempt::AttemptResult;
use crate::convert::change::ChangeCode;
use crate::convert::lowered::LoweredSchema;
use crate::convert::object_builder::ObjectBuilder;
use crate::convert::position::Position;
use crate::json::Value;
use crate::schema::Types;

impl<'a> Lowerer<'_, 'a> {
    pub(super) fn lower_array(&mut self, items: &Disjunction, position: Position<'a>) -> LowerResult<'a> {
        let arena = self.context.get_arena();
        let (item_encoding, item_schema) = self.lower_element(items, position)?;
        let mut lowered =
            LoweredSchema::from_types(Types::ARRAY, Encoding::Array(arena.alloc(item_encoding)), arena);
        lowered.keywords.push(("items", item_schema));
        Ok(lowered)
    }

    pub(super) fn lower_prefix_items(
        &mut self,
        alternative: &Alternative,
        position: Position<'a>,
    ) -> LowerResult<'a> {
        let (graph, arena) = (self.context.get_graph(), self.context.get_arena());
        let shape = ArrayShape::new(alternative, graph);
        let (prefix_count, has_rest) = (shape.prefix.len(), shape.rest.is_some());
        let (mut encodings, schemas): (Vec<_>, Vec<_>) = (shape.into_item_schemas())
            .map(|schema| self.lower_element(&vec![schema], position))
            .collect::<AttemptResult<_>>()?;
        encodings.resize(prefix_count + 1, Encoding::Identity);
        let encoding = Encoding::PrefixItems(arena.alloc_slice_copy(&encodings));
        let mut lowered = LoweredSchema::from_types(Types::ARRAY, encoding, arena);
        lowered.keywords.push(("prefixItems", Value::array(arena, schemas[..prefix_count].iter().copied())));
        if has_rest || self.context.get_rules().requires_array_items {
            lowered
                .keywords
                .push(("items", schemas.get(prefix_count).copied().unwrap_or(Value::EMPTY_OBJECT)));
        }
        let needs_max_items =
            !has_rest && alternative.find_item_bound(graph, "maxItems") != Some(prefix_count);
        if needs_max_items && self.context.get_budget().try_reserve_max_items(prefix_count) {
            lowered.keywords.push(("maxItems", Value::from_usize(arena, prefix_count)));
        }
        Ok(lowered)
    }

    pub(super) fn lower_tuple(
        &mut self,
        alternative: &Alternative,
        position: Position<'a>,
    ) -> LowerResult<'a> {
        let (graph, arena) = (self.context.get_graph(), self.context.get_arena());
        let ArrayShape { prefix, rest } = ArrayShape::new(alternative, graph);
        let min_items = alternative.find_item_bound(graph, "minItems").unwrap_or(0);
        self.context.record_change(position.get_path(), ChangeCode::TupleAsObject, "");
        let mut builder = ObjectBuilder::new(position.get_path(), arena);
        for (index, schema) in prefix.into_iter().enumerate() {
            let is_required = index < min_items;
            let mut item = self.lower_child(&vec![schema], is_required, position)?;
            // Defaults are not applied to tuple items, so omission cannot represent null.
            item.default_is_null = false;
            let name = arena.alloc_str(&format!("item{}", index + 1));
            let field = builder.add_property(&mut self.context, name, item, is_required)?;
            builder.push_field(field);
        }
        let rest = match rest {
            Some(schema) => {
                let array = self.lower_array(&vec![schema], position.descend(1, true))?;
                RestEncoding::Collected(builder.add_property(
                    &mut self.context,
                    "more_items",
                    array,
                    false,
                )?)
            }
            None => RestEncoding::Inline(Encoding::Identity),
        };
        let mut lowered = builder.build_schema(&self.context, |fields| {
            Encoding::Tuple(arena.alloc(ObjectEncoding { fields, rest, clear_list: None, is_open: false }))
        });
        lowered.sentences.push("A list, with a property for each item in order.");
        Ok(lowered)
    }
}
