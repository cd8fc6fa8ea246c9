//! Stores a conversion plan together with the schema that it borrows from.

use std::sync::{Arc, OnceLock};

use bumpalo::Bump;
use self_cell::{MutBorrow, self_cell};

use super::Options;
use crate::codec::Plan;
use crate::convert::{ConvertOptions, ConvertedSchema, convert_schema};
use crate::normalize::UnknownKeys;
use crate::provider::Rules;
use crate::schema::Schema;

self_cell! {
    pub(super) struct Conversion {
        owner: ConversionOwner,
        #[covariant]
        dependent: ConvertedSchema,
    }
}

pub(super) struct ConversionOwner {
    schema: Arc<Schema>,
    arena: MutBorrow<Bump>,
    compiled_wire_schema: OnceLock<Option<Schema>>,
}

impl Conversion {
    /// Conversion is deterministic, so this reproduces the plan of the definition that was sent.
    pub fn create(schema: &Arc<Schema>, rules: &'static Rules, options: Options) -> Self {
        let options = ConvertOptions {
            rules,
            allows_unknown_keys: options.unknown_keys == UnknownKeys::Allow,
            applies_defaults: options.defaults,
            omits_format_patterns: true,
            explain: false,
        };
        let owner = ConversionOwner {
            schema: Arc::clone(schema),
            arena: MutBorrow::new(Bump::new()),
            compiled_wire_schema: OnceLock::new(),
        };
        Self::new(owner, |owner| convert_schema(owner.schema.get_graph(), options, owner.arena.borrow_mut()))
    }

    pub fn get_plan(&self) -> &Plan<'_> {
        &self.borrow_dependent().plan
    }

    /// Compiles the wire schema on first use. Returns `None` if it exceeds a limit on schemas.
    pub fn get_wire_schema(&self) -> Option<&Schema> {
        let owner = self.borrow_owner();
        let compile = || {
            Schema::new(&self.borrow_dependent().schema.to_json(), "{}", owner.schema.get_format_mode()).ok()
        };
        owner.compiled_wire_schema.get_or_init(compile).as_ref()
    }
}
