//! Maps paths in a decoded value back to the wire, so that feedback refers to what the model wrote.

use super::encoding::{Encoding, ObjectEncoding, RestEncoding, Side, VALUE};
use super::union::select_branch;
use crate::diagnostics::WireLocation;
use crate::json::{PathSegment, Value};

pub(super) fn map_path<'a>(
    mut encoding: Encoding<'a>,
    shared: &[Encoding<'a>],
    mut value: Value<'a>,
    mut path: &[PathSegment<'a>],
) -> WireLocation<'a> {
    let mut wire_path = Vec::new();
    // How many members or items of `value` precede the current one but are fields, and so are not collected.
    let mut skipped_count = 0;
    loop {
        let segment = path.first().copied();
        let (wire_segment, next) = match (encoding, segment) {
            (Encoding::Shared(index), _) => (None, shared[index]),
            (Encoding::Union(branches), _) => {
                (None, select_branch(branches, Side::Original, &value).unwrap_or_default())
            }
            (Encoding::Wrapped { inner, .. }, _) => {
                wire_path.push(PathSegment::Key(VALUE));
                (None, *inner)
            }
            (Encoding::Array(item), Some(PathSegment::Index(index))) => {
                (Some(PathSegment::Index(index - skipped_count)), *item)
            }
            (Encoding::PrefixItems(items), Some(PathSegment::Index(index))) => {
                (segment, Encoding::select_item(items, index))
            }
            (Encoding::Pairs(inner), Some(PathSegment::Key(key))) => {
                match value.members().iter().position(|member| member.0 == key) {
                    Some(index) => {
                        wire_path.push(PathSegment::Index(index - skipped_count));
                        (Some(PathSegment::Key(VALUE)), *inner)
                    }
                    None => (segment, *inner),
                }
            }
            (Encoding::Object(object) | Encoding::Tuple(object), Some(segment)) => {
                let field = match segment {
                    PathSegment::Key(key) => object.find_field(Side::Original, key, 0),
                    PathSegment::Index(index) => object.fields.get(index),
                };
                match (field, object.rest) {
                    (Some(field), _) => (Some(PathSegment::Key(field.wire_name)), field.encoding),
                    (None, RestEncoding::Collected(rest)) => {
                        skipped_count = count_preceding_fields(object, &value, segment);
                        wire_path.push(PathSegment::Key(rest.wire_name));
                        (None, rest.encoding)
                    }
                    (None, RestEncoding::Inline(rest)) => (Some(segment), rest),
                    (None, RestEncoding::Placeholder(_)) => (Some(segment), Encoding::Identity),
                }
            }
            _ => break,
        };
        encoding = next;
        if let Some((wire_segment, segment)) = wire_segment.zip(segment) {
            wire_path.push(wire_segment);
            (value, path, skipped_count) = (value.get_child(segment).unwrap_or_default(), &path[1..], 0);
        }
    }
    wire_path.extend_from_slice(path);
    let representation = match encoding {
        Encoding::JsonText(_) => Some("JSON text"),
        Encoding::StringEnum(_) => Some("a string"),
        Encoding::Pairs(_) => Some("a list of key and value pairs"),
        Encoding::Tuple(_) => Some("an object with a property for each item"),
        _ => None,
    };
    WireLocation { segments: wire_path, encoding_description: representation.filter(|_| path.is_empty()) }
}

fn count_preceding_fields(object: &ObjectEncoding, value: &Value, segment: PathSegment) -> usize {
    let PathSegment::Key(key) = segment else { return object.fields.len() };
    let preceding = value.members().iter().take_while(|member| member.0 != key);
    preceding.filter(|member| object.find_field(Side::Original, member.0, 0).is_some()).count()
}
