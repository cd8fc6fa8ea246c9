//! Caches parsers by content, so that redefining one costs a lookup. Nothing is freed explicitly: above
//! `MAX_BYTES` all entries are evicted, and JavaScript redefines the parsers that it still uses.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use serde::Deserialize;
use tsify::Tsify;
use wasm_bindgen::prelude::*;

use super::{host, parse_options, with_buffers};
use crate::normalize::{BranchPolicy, UnknownKeys};
use crate::provider::{Provider, Target};
use crate::schema::{Delegation, FormatMode, Schema, SchemaError};
use crate::tool::{ArgumentParser, Options};

/// The memory limit for cached parsers.
const MAX_BYTES: usize = 16 << 20;

/// The configuration of a parser. Absent options take their default values.
#[derive(Clone, PartialEq, Eq, Hash, Deserialize, Tsify, Default)]
#[serde(default, rename_all = "camelCase")]
struct ToolConfig {
    /// Absent for structured output.
    name: Option<String>,
    unknown_keys: Option<UnknownKeys>,
    repair: Option<bool>,
    defaults: Option<bool>,
    formats: Option<FormatMode>,
    reject_artifacts: Option<bool>,
    feedback_limit: Option<u32>,
    /// Set if the arguments follow a wire schema instead of the original schema.
    wire_schema: Option<WireSchemaConfig>,
    /// Set if a schema library validates the value afterwards.
    library: Option<LibraryConfig>,
}

#[derive(Clone, PartialEq, Eq, Hash, Deserialize, Tsify, Default)]
#[serde(default, rename_all = "camelCase")]
struct LibraryConfig {
    branch_policy: BranchPolicy,
    /// Whether the `defaults` option applies. Otherwise defaults are left to the library.
    fills_defaults: bool,
    /// If set, assertions are left to the library, except those in this JSON Schema text.
    unchecked_schema: Option<String>,
}

impl ToolConfig {
    fn get_delegation(&self) -> Option<Delegation<'_>> {
        let library = self.library.as_ref()?;
        Some(Delegation {
            unchecked_schema: library.unchecked_schema.as_deref()?,
            needs_exact_branches: library.branch_policy != BranchPolicy::Any,
        })
    }

    fn can_share_schema(&self, other: &Self) -> bool {
        self.formats.unwrap_or_default() == other.formats.unwrap_or_default()
            && self.get_delegation() == other.get_delegation()
    }
}

/// Identifies the wire schema that was sent to the model.
#[derive(Clone, PartialEq, Eq, Hash, Deserialize, Tsify)]
struct WireSchemaConfig {
    name: String,
    provider: Provider,
    strict: bool,
}

/// The parsers that share one schema.
#[derive(Default)]
struct SchemaCacheEntry {
    /// Each compilation of the schema, with the first configuration that needed it.
    compiled: Vec<(ToolConfig, Arc<Schema>)>,
    handles: HashMap<ToolConfig, u32>,
}

#[derive(Default)]
struct ParserCache {
    by_source: HashMap<Box<str>, SchemaCacheEntry>,
    parsers: Vec<Rc<ArgumentParser>>,
    /// The handle of `parsers[0]`. Handles are not reused, so an evicted handle never refers to another
    /// parser.
    first_handle: u32,
}

thread_local! {
    static CACHE: RefCell<ParserCache> = RefCell::default();
}

#[inline]
pub(super) fn with_parser<T>(handle: u32, operation: impl FnOnce(Option<&Rc<ArgumentParser>>) -> T) -> T {
    CACHE.with_borrow(|cache| operation(cache.parsers.get(handle.wrapping_sub(cache.first_handle) as usize)))
}

/// Returns the handle of a parser. The input is a schema, a line break and its documents, or is empty.
#[wasm_bindgen(js_name = defineParser)]
pub fn define_parser(
    #[wasm_bindgen(unchecked_param_type = "ToolConfig")] config: JsValue,
    length: usize,
) -> Result<u32, JsValue> {
    let config: ToolConfig = parse_options(config)?;
    Ok(with_buffers(length, |call| {
        CACHE.with_borrow_mut(|cache| {
            if let Some(handle) = cache.by_source.get(call.text).and_then(|entry| entry.handles.get(&config))
            {
                return Ok(*handle);
            }
            if host::get_allocated_bytes().saturating_sub(call.retained_bytes) > MAX_BYTES {
                super::stream::evict_all();
                *cache = ParserCache { first_handle: cache.get_next_handle(), ..ParserCache::default() };
            }
            cache.add(config, call.text)
        })
    })?)
}

impl ParserCache {
    fn get_next_handle(&self) -> u32 {
        self.first_handle.wrapping_add(self.parsers.len() as u32)
    }

    fn add(&mut self, config: ToolConfig, source: &str) -> Result<u32, SchemaError> {
        let default_options = Options::default();
        let options = Options {
            unknown_keys: config.unknown_keys.unwrap_or(default_options.unknown_keys),
            repair: config.repair.unwrap_or(default_options.repair),
            defaults: config.defaults.unwrap_or(default_options.defaults),
            formats: config.formats.unwrap_or(default_options.formats),
            reject_artifacts: config.reject_artifacts.unwrap_or(default_options.reject_artifacts),
            feedback_limit: config
                .feedback_limit
                .map_or(default_options.feedback_limit, |limit| limit as usize),
        };
        let schema = self.get_or_compile_schema(&config, source)?;
        let mut parser = ArgumentParser::new(config.name.clone(), schema, options);
        if let Some(library) = &config.library {
            parser = parser.for_library(library.branch_policy, library.fills_defaults);
        }
        if let Some(wire) = &config.wire_schema {
            parser = parser.with_wire_schema(&wire.name, Target::new(wire.provider, Some(wire.strict)));
        }
        let handle = self.get_next_handle();
        self.parsers.push(Rc::new(parser));
        self.by_source.entry(source.into()).or_default().handles.insert(config, handle);
        Ok(handle)
    }

    fn get_or_compile_schema(
        &mut self,
        config: &ToolConfig,
        source: &str,
    ) -> Result<Option<Arc<Schema>>, SchemaError> {
        let Some((text, documents)) = source.split_once('\n') else { return Ok(None) };
        let compiled = self.by_source.get(source).map_or(&[][..], |entry| &entry.compiled);
        if let Some((_, schema)) = compiled.iter().find(|(other, _)| config.can_share_schema(other)) {
            return Ok(Some(Arc::clone(schema)));
        }
        let formats = config.formats.unwrap_or_default();
        let schema = Arc::new(Schema::with_delegation(text, documents, formats, config.get_delegation())?);
        self.by_source.entry(source.into()).or_default().compiled.push((config.clone(), Arc::clone(&schema)));
        Ok(Some(schema))
    }
}
