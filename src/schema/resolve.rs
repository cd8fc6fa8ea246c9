//! Resolves `$ref`, `$dynamicRef` and `$recursiveRef`. Nothing is ever fetched.
//!
//! The work is charged to the [`budget`]. Once that is exhausted no reference resolves, and loading fails.

use std::collections::HashMap;

use bumpalo::Bump;
use referencing::{Draft, SPECIFICATIONS, unescape_segment, uri};

use super::{SubschemaKeyword, parse_schema};
use crate::budget;
use crate::json::{Path, PathSegment, Value};

const DEFAULT_BASE_URI: &str = "json-schema:///";

/// Budget units per byte of a stored URI. The cost is high in order to bound their memory.
const URI_BYTE_COST: usize = 16;

/// A document, or a subschema that has its own `$id`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Resource<'a> {
    uri: &'a str,
    root: Value<'a>,
    path: Path<'a>,
    draft: Draft,
    /// False if the meta-schema omits the validation vocabulary.
    pub has_validation_vocabulary: bool,
}

impl Resource<'_> {
    /// Up to draft 7, the keywords beside a `$ref` are ignored.
    pub fn ignores_ref_siblings(&self) -> bool {
        matches!(self.draft, Draft::Draft4 | Draft::Draft6 | Draft::Draft7)
    }

    fn get_schema_id<'v>(&self, schema: Value<'v>) -> Option<&'v str> {
        let id = schema.get(if self.draft == Draft::Draft4 { "id" } else { "$id" })?.as_str()?;
        (!self.ignores_ref_siblings() || schema.get("$ref").is_none()).then_some(id)
    }
}

/// A schema with its path and its enclosing resource.
#[derive(Clone, Copy, Debug)]
pub(super) struct SchemaLocation<'a> {
    pub schema: Value<'a>,
    pub path: Path<'a>,
    pub resource: &'a Resource<'a>,
}

/// Dynamic anchors by name, each with the URI of the outermost resource that has it. The name of a
/// `$recursiveAnchor` is empty.
pub(super) type DynamicBindings<'a> = &'a [(&'a str, &'a str)];

pub(super) struct Resolver<'a> {
    arena: &'a Bump,
    documents: Value<'a>,
    entry_resource: &'a Resource<'a>,
    /// Resources by URI, and anchors by `URI#name`. Built on the first reference that is not a local JSON
    /// Pointer.
    index: HashMap<String, SchemaLocation<'a>>,
    dynamic_anchors: HashMap<&'a str, Vec<&'a str>>,
}

impl<'a> Resolver<'a> {
    pub fn new(schema: Value<'a>, documents: Value<'a>, arena: &'a Bump) -> (Self, SchemaLocation<'a>) {
        let entry_resource = Resource {
            uri: DEFAULT_BASE_URI,
            root: schema,
            path: Path::ROOT,
            draft: Draft::Unknown,
            has_validation_vocabulary: true,
        };
        let entry_resource = &*arena.alloc(entry_resource);
        let mut resolver =
            Self { arena, documents, entry_resource, index: HashMap::new(), dynamic_anchors: HashMap::new() };
        let location = resolver.open_document(*entry_resource);
        resolver.entry_resource = location.resource;
        (resolver, location)
    }

    /// Applies the `$schema` and `$id` of `document`, and returns the location of its root.
    fn open_document(&self, mut document: Resource<'a>) -> SchemaLocation<'a> {
        self.read_dialect(&mut document);
        let id = document.get_schema_id(document.root).and_then(|id| self.join_uri(document.uri, id));
        document.uri = id.unwrap_or(document.uri);
        SchemaLocation { schema: document.root, path: document.path, resource: self.arena.alloc(document) }
    }

    fn read_dialect(&self, resource: &mut Resource<'a>) {
        let Some(dialect) = resource.root.get_or_null("$schema").as_str() else { return };
        resource.draft = Draft::from_schema_uri(dialect);
        let vocabularies = self.documents.get_or_null(dialect).get_or_null("$vocabulary").members();
        resource.has_validation_vocabulary = vocabularies.is_empty()
            || vocabularies.iter().any(|vocabulary| vocabulary.0.ends_with("/validation"));
    }

    /// Resolves `reference` against `base`, and returns the URI without its fragment.
    fn join_uri(&self, base: &'a str, reference: &str) -> Option<&'a str> {
        let document = reference.split('#').next().unwrap_or_default();
        if document.is_empty() {
            return Some(base);
        }
        budget::try_consume(URI_BYTE_COST * (base.len() + document.len())).then_some(())?;
        let joined = uri::resolve_against(&uri::from_str(base).ok()?.borrow(), document).ok()?;
        Some(self.arena.alloc_str(joined.as_str()))
    }

    /// Returns the location of `schema`, which is at `segment` below `parent`. An `$id` that is not a URI is
    /// taken for a misplaced title, and ignored.
    pub fn get_child_location(
        &self,
        parent: SchemaLocation<'a>,
        segment: PathSegment<'a>,
        schema: Value<'a>,
    ) -> SchemaLocation<'a> {
        let path = parent.path.join(segment, self.arena);
        let id = parent.resource.get_schema_id(schema).filter(|id| !id.starts_with('#'));
        let Some(uri) = id.and_then(|id| self.join_uri(parent.resource.uri, id)) else {
            return SchemaLocation { schema, path, ..parent };
        };
        let mut resource = Resource { uri, root: schema, path, ..*parent.resource };
        self.read_dialect(&mut resource);
        SchemaLocation { schema, path, resource: self.arena.alloc(resource) }
    }

    pub fn resolve_reference(
        &mut self,
        referrer: SchemaLocation<'a>,
        reference: &str,
    ) -> Option<SchemaLocation<'a>> {
        let uri = self.join_uri(referrer.resource.uri, reference)?;
        let fragment = reference.split_once('#').map_or("", |parts| parts.1);
        let fragment = percent_encoding::percent_decode_str(fragment).decode_utf8().ok()?;
        let resource = if uri == referrer.resource.uri {
            referrer.resource
        } else {
            self.find_resource(uri, referrer.resource)?
        };
        if fragment.is_empty() || fragment.starts_with('/') {
            // Some generators nest a schema with an `$id` but leave its pointers relative to the outer
            // document.
            let resolve_in_entry = || {
                self.resolve_pointer(self.entry_resource, &fragment).filter(|_| reference.starts_with('#'))
            };
            return self.resolve_pointer(resource, &fragment).or_else(resolve_in_entry);
        }
        self.find_anchor(resource.uri, &fragment)
    }

    pub fn resolve_dynamic_reference(
        &mut self,
        referrer: SchemaLocation<'a>,
        reference: &str,
        bindings: DynamicBindings<'a>,
    ) -> Option<SchemaLocation<'a>> {
        let target = self.resolve_reference(referrer, reference)?;
        let name = reference.split_once('#').map_or("", |parts| parts.1);
        if !self.get_dynamic_anchor_names(target.resource.uri).contains(&name) {
            return Some(target);
        }
        let outermost = if self.get_dynamic_anchor_names(self.entry_resource.uri).contains(&name) {
            self.entry_resource.uri
        } else {
            bindings.iter().find(|binding| binding.0 == name).map_or(target.resource.uri, |binding| binding.1)
        };
        self.find_anchor(outermost, name)
    }

    /// Returns `bindings` extended with the unbound dynamic anchors of `resource`.
    pub fn bind_dynamic_anchors(
        &mut self,
        bindings: DynamicBindings<'a>,
        resource: &Resource<'a>,
    ) -> DynamicBindings<'a> {
        let name_count = if resource.uri == self.entry_resource.uri {
            0
        } else {
            self.get_dynamic_anchor_names(resource.uri).len()
        };
        if name_count == 0
            || !budget::try_consume(
                (name_count + bindings.len()).saturating_mul(URI_BYTE_COST + bindings.len()),
            )
        {
            return bindings;
        }
        let mut extended = bindings.to_vec();
        let is_unbound = |name: &&&str| !bindings.iter().any(|binding| binding.0 == **name);
        extended.extend(
            self.get_dynamic_anchor_names(resource.uri)
                .iter()
                .filter(is_unbound)
                .map(|name| (*name, resource.uri)),
        );
        if extended.len() == bindings.len() { bindings } else { self.arena.alloc_slice_copy(&extended) }
    }

    fn resolve_pointer(&self, resource: &'a Resource<'a>, pointer: &str) -> Option<SchemaLocation<'a>> {
        let root = SchemaLocation { schema: resource.root, path: resource.path, resource };
        pointer.split('/').skip(1).try_fold(root, |location, segment| {
            budget::try_consume(location.schema.members().len()).then_some(())?;
            let path_segment = match location.schema {
                Value::Array(_) => PathSegment::Index(segment.parse().ok()?),
                _ => PathSegment::Key(self.arena.alloc_str(&unescape_segment(segment))),
            };
            Some(self.get_child_location(location, path_segment, location.schema.get_child(path_segment)?))
        })
    }

    fn find_anchor(&mut self, uri: &str, name: &str) -> Option<SchemaLocation<'a>> {
        self.index_entry_resource();
        budget::try_consume(uri.len()).then_some(())?;
        self.index.get(&format!("{uri}#{name}")).copied()
    }

    fn get_dynamic_anchor_names(&mut self, uri: &str) -> &[&'a str] {
        self.index_entry_resource();
        self.dynamic_anchors.get(uri).map_or(&[], Vec::as_slice)
    }

    /// Returns the resource at `uri`. A document without `$schema` inherits the draft of `referrer`.
    fn find_resource(&mut self, uri: &'a str, referrer: &Resource<'a>) -> Option<&'a Resource<'a>> {
        self.index_entry_resource();
        if !self.index.contains_key(uri) {
            let provided = self.documents.members().iter().find(|(name, document)| {
                let matches_uri = |name| self.join_uri(DEFAULT_BASE_URI, name) == Some(uri);
                matches_uri(name) || document.get_or_null("$id").as_str().is_some_and(matches_uri)
            });
            let root = provided.map(|provided| provided.1).or_else(|| self.find_meta_schema(uri))?;
            let path = Path::ROOT.join(PathSegment::Key(uri), self.arena);
            let location = self.open_document(Resource {
                uri,
                root,
                path,
                draft: referrer.draft,
                has_validation_vocabulary: true,
            });
            self.index.insert(uri.to_owned(), location);
            self.add_to_index(location);
        }
        self.index.get(uri).map(|location| location.resource)
    }

    fn find_meta_schema(&self, uri: &str) -> Option<Value<'a>> {
        let resolver = SPECIFICATIONS.resolver(uri::from_str(uri).ok()?);
        let text = resolver.lookup(uri).ok()?.contents().to_string();
        parse_schema(self.arena.alloc_str(&text), self.arena).ok()
    }

    fn index_entry_resource(&mut self) {
        if self.index.is_empty() {
            self.add_to_index(SchemaLocation {
                schema: self.entry_resource.root,
                path: Path::ROOT,
                resource: self.entry_resource,
            });
        }
    }

    fn add_to_index(&mut self, location: SchemaLocation<'a>) {
        let SchemaLocation { schema, resource, .. } = location;
        if !budget::try_consume(resource.uri.len() / 4) {
            return;
        }
        if !self.index.contains_key(resource.uri) {
            self.index.insert(resource.uri.to_owned(), location);
        }
        let recursive = schema.get_or_null("$recursiveAnchor").is_true().then_some("");
        let dynamic = schema.get_or_null("$dynamicAnchor").as_str().or(recursive);
        let id_fragment =
            resource.get_schema_id(schema).and_then(|id| id.split_once('#')).map(|parts| parts.1);
        for name in [schema.get_or_null("$anchor").as_str(), id_fragment, dynamic].into_iter().flatten() {
            if budget::try_consume(URI_BYTE_COST * resource.uri.len()) {
                self.index.entry(format!("{}#{name}", resource.uri)).or_insert(location);
            }
        }
        if let Some(name) = dynamic {
            self.dynamic_anchors.entry(resource.uri).or_default().push(name);
        }
        for &(keyword, value) in schema.members() {
            let Some(subschema_keyword) = SubschemaKeyword::from_keyword(keyword) else { continue };
            let keyword_location = self.get_child_location(location, PathSegment::Key(keyword), value);
            for (index, item) in value.items().iter().enumerate() {
                self.add_to_index(self.get_child_location(
                    keyword_location,
                    PathSegment::Index(index),
                    *item,
                ));
            }
            if subschema_keyword.is_map() {
                for &(key, member) in value.members() {
                    self.add_to_index(self.get_child_location(
                        keyword_location,
                        PathSegment::Key(key),
                        member,
                    ));
                }
            } else {
                self.add_to_index(keyword_location);
            }
        }
    }
}
