//! How a value is represented under a wire schema: all the information needed to reverse a conversion.

use crate::budget;
use crate::json::{Member, Number, Value};
use crate::schema::Types;

/// The property of a pair that holds a map entry's key.
pub const KEY: &str = "key";
/// The property of a pair or of a wrapper object that holds the value.
pub const VALUE: &str = "value";

#[derive(Clone, Copy, Debug, Default)]
pub enum Encoding<'a> {
    #[default]
    Identity,
    /// A string that contains the JSON text of a value of these types.
    JsonText(Types),
    /// One of these strings, each paired with the enum member that it represents.
    StringEnum(&'a [Member<'a>]),
    Array(&'a Encoding<'a>),
    /// An array with one encoding for each prefix item, followed by one for all remaining items.
    PrefixItems(&'a [Encoding<'a>]),
    /// A map as `[{ "key", "value" }]`.
    Pairs(&'a Encoding<'a>),
    Object(&'a ObjectEncoding<'a>),
    /// An array as an object: one field for each prefix item, and one that collects the remaining items.
    Tuple(&'a ObjectEncoding<'a>),
    /// The wrapper object `{ "value": ... }`.
    Wrapped {
        inner: &'a Encoding<'a>,
        /// `{}` represents null, which the dialect does not support.
        empty_is_null: bool,
        /// An object that is not a wrapper may be the unwrapped value.
        may_contain_object: bool,
    },
    Union(&'a [Branch<'a>]),
    /// An index into [`Plan::shared`](super::Plan::shared).
    Shared(usize),
}

/// One branch of an [`Encoding::Union`].
#[derive(Clone, Copy, Debug)]
pub struct Branch<'a> {
    pub wire_types: Types,
    pub original_types: Types,
    pub encoding: Encoding<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct ObjectEncoding<'a> {
    pub fields: &'a [Field<'a>],
    pub rest: RestEncoding<'a>,
    pub clear_list: Option<ClearList<'a>>,
    /// The object may have additional properties.
    pub is_open: bool,
}

/// A property that the wire schema declares.
#[derive(Clone, Copy, Debug)]
pub struct Field<'a> {
    pub name: &'a str,
    pub wire_name: &'a str,
    pub encoding: Encoding<'a>,
    pub null_mapping: NullMapping,
    pub is_required: bool,
    /// Its allowed values if it discriminates its object within a union, and otherwise empty.
    pub discriminator_values: &'a [Value<'a>],
}

/// A synthetic property that lists the fields whose value is null, where null would otherwise mean absent.
#[derive(Clone, Copy, Debug)]
pub struct ClearList<'a> {
    pub wire_name: &'a str,
    pub is_required: bool,
    /// The wire name and the original name of each field that it may list.
    pub names: &'a [Member<'a>],
}

/// How a field represents null or absence when the dialect cannot express it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NullMapping {
    None,
    /// Null on the wire decodes to an absent property.
    NullIsAbsent,
    /// An absent property on the wire decodes to null.
    AbsentIsNull,
    /// The default is null, so null is encoded by omitting the property.
    NullIsDefault,
}

/// How additional properties, or the items after a tuple's prefix, are encoded.
#[derive(Clone, Copy, Debug)]
pub enum RestEncoding<'a> {
    /// As siblings of the fields.
    Inline(Encoding<'a>),
    /// Collected in one synthetic field.
    Collected(Field<'a>),
    /// There are none. This synthetic field exists only because the dialect requires a property.
    Placeholder(Field<'a>),
}

/// Which schema a value's names and structure follow.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Wire,
    Original,
}

/// What a key in a model's output refers to.
#[derive(Clone, Copy)]
pub enum KeyTarget<'a> {
    /// The field at `index`. `side` says which of its two names the model used.
    Field {
        index: usize,
        field: &'a Field<'a>,
        side: Side,
    },
    /// The field of [`RestEncoding::Collected`], which has this encoding.
    Collected(Encoding<'a>),
    /// The field of [`RestEncoding::Placeholder`], whose value is discarded.
    Placeholder,
    ClearList(ClearList<'a>),
    /// An additional property, which keeps its key and has this encoding.
    Additional(Encoding<'a>),
}

/// Whether JSON `text` for a number or a string, such as Pydantic's `Decimal`, is decoded as a string because
/// reading it as a number would lose digits or trailing zeros.
pub(super) fn is_decimal_string(types: Types, text: &str) -> bool {
    let has_trailing_zero = text.ends_with('0') && text.contains('.') && !text.contains(['e', 'E']);
    types.contains(Types::STRING)
        && (Types::STRING | Types::NUMBER | Types::NULL).contains(types)
        && Number::parse(text).is_some_and(|number| has_trailing_zero || !number.round_trips_through_f64())
}

impl<'a> ClearList<'a> {
    /// Returns the original name of the field that may be listed as `wire_name`.
    pub fn resolve_name(&self, wire_name: &str) -> Option<&'a str> {
        budget::try_consume(self.names.len() / 2)
            .then(|| Value::Object(self.names).get(wire_name)?.as_str())?
    }
}

impl Encoding<'_> {
    /// Returns the encoding of item `index`, given `encodings` whose last applies to all remaining items.
    pub fn select_item(encodings: &[Self], index: usize) -> Self {
        encodings.get(index).or(encodings.last()).copied().unwrap_or_default()
    }

    /// Returns [`Self::Identity`] if this encoding changes no value.
    pub fn collapse_identity(self) -> Self {
        if self.preserves_values() { Self::Identity } else { self }
    }

    fn preserves_values(self) -> bool {
        let is_unchanged = |field: &Field| {
            field.null_mapping == NullMapping::None
                && field.name == field.wire_name
                && matches!(field.encoding, Encoding::Identity)
        };
        match self {
            Self::Identity | Self::Array(Self::Identity) => true,
            Self::Object(ObjectEncoding { fields, rest: RestEncoding::Inline(Self::Identity), .. }) => {
                fields.iter().all(is_unchanged)
            }
            Self::PrefixItems(items) => items.iter().all(|item| matches!(item, Self::Identity)),
            Self::Union(branches) => branches.iter().all(|branch| branch.encoding.preserves_values()),
            _ => false,
        }
    }
}

impl<'a> ObjectEncoding<'a> {
    /// An object without fields, whose every value has the encoding `values`.
    pub fn from_map_values(values: Encoding<'a>) -> Self {
        Self { fields: &[], rest: RestEncoding::Inline(values), clear_list: None, is_open: true }
    }

    /// Resolves `key`, which the model wrote as member number `index_hint`. A wire name has precedence,
    /// then the name of a synthetic field, then an original name.
    #[inline]
    pub fn resolve_key(&self, key: &str, index_hint: usize) -> KeyTarget<'a> {
        let match_field = |side| {
            let index = self.find_field_index(side, key, index_hint)?;
            Some(KeyTarget::Field { index, field: &self.fields[index], side })
        };
        match_field(Side::Wire).unwrap_or_else(|| match self.rest {
            RestEncoding::Collected(field) if field.wire_name == key => KeyTarget::Collected(field.encoding),
            RestEncoding::Placeholder(field) if field.wire_name == key => KeyTarget::Placeholder,
            _ if let Some(list) = self.clear_list
                && list.wire_name == key =>
            {
                KeyTarget::ClearList(list)
            }
            _ if let Some(target) = match_field(Side::Original) => target,
            RestEncoding::Inline(encoding) => KeyTarget::Additional(encoding),
            _ => KeyTarget::Additional(Encoding::Identity),
        })
    }

    /// The field whose name on `side` is `key`. Models usually keep the declared order, so `index_hint` is
    /// checked first.
    pub fn find_field(&self, side: Side, key: &str, index_hint: usize) -> Option<&'a Field<'a>> {
        self.find_field_index(side, key, index_hint).map(|index| &self.fields[index])
    }

    /// Whether `key` is the name of a field that conversion added.
    pub fn has_synthetic_field(&self, key: &str) -> bool {
        matches!(self.rest, RestEncoding::Collected(field) | RestEncoding::Placeholder(field) if field.wire_name == key)
            || self.clear_list.is_some_and(|list| list.wire_name == key)
    }

    fn find_field_index(&self, side: Side, key: &str, index_hint: usize) -> Option<usize> {
        let has_key = |field: &Field| key == if side == Side::Wire { field.wire_name } else { field.name };
        if self.fields.get(index_hint).is_some_and(has_key) {
            return Some(index_hint);
        }
        budget::try_consume(self.fields.len() / 2).then(|| self.fields.iter().position(has_key))?
    }
}
