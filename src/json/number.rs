//! JSON numbers, stored as their source literals.

/// JavaScript's `Number.MAX_SAFE_INTEGER`.
pub const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

/// Any decimal with at most this many digits round-trips through `f64`.
const SAFE_DIGITS: usize = 15;

/// A JSON number literal.
#[derive(Clone, Copy, Debug)]
pub struct Number<'a>(&'a str);

/// A parsed number, for callers that run several checks on it.
#[derive(Clone, Copy, Debug)]
pub struct DecodedNumber<'a> {
    pub number: Number<'a>,
    /// The value, if the literal is an integer in the range of `i64`.
    pub integer: Option<i64>,
    pub float: f64,
}

impl DecodedNumber<'_> {
    #[inline]
    pub fn is_integer(&self) -> bool {
        self.integer.is_some() || self.float.fract() == 0.0 || self.number.is_integer_literal()
    }
}

impl<'a> Number<'a> {
    pub(super) fn new_unchecked(literal: &'a str) -> Self {
        Self(literal)
    }

    /// Returns `None` unless all of `text` is one JSON number literal.
    pub fn parse(text: &'a str) -> Option<Self> {
        (find_number_end(text.as_bytes(), 0) == Some(text.len())).then_some(Self(text))
    }

    pub fn literal(self) -> &'a str {
        self.0
    }

    /// Whether the literal has neither a fraction nor an exponent.
    #[inline]
    pub fn is_integer_literal(self) -> bool {
        self.0.bytes().all(|byte| byte != b'.' && byte < b'E')
    }

    pub fn is_integer(self) -> bool {
        self.decode().is_integer()
    }

    pub fn to_i64(self) -> Option<i64> {
        self.decode().integer
    }

    pub fn to_f64(self) -> f64 {
        self.decode().float
    }

    #[inline]
    pub fn decode(self) -> DecodedNumber<'a> {
        const POWERS_OF_TEN: [f64; SAFE_DIGITS] =
            [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14];
        let sign = if self.0.starts_with('-') { -1 } else { 1 };
        let (integer, float) = match self.decode_short() {
            Some((digits, 0)) => (Some(sign * digits), sign as f64 * digits as f64),
            // Both operands are exact, so the quotient is correctly rounded.
            Some((digits, decimal_places)) => {
                (None, sign as f64 * digits as f64 / POWERS_OF_TEN[decimal_places])
            }
            None => (self.0.parse().ok(), self.0.parse().unwrap_or(f64::NAN)),
        };
        DecodedNumber { number: self, integer, float }
    }

    /// Returns the unsigned digits and the count of decimal places of a short literal without an exponent.
    #[inline]
    fn decode_short(self) -> Option<(i64, usize)> {
        let bytes = self.0.as_bytes();
        if bytes.len() > SAFE_DIGITS {
            return None;
        }
        let (mut digits, mut decimal_places) = (0, 0);
        for (offset, &byte) in bytes.iter().enumerate() {
            match byte {
                b'0'..=b'9' => digits = digits * 10 + i64::from(byte - b'0'),
                b'.' => decimal_places = bytes.len() - offset - 1,
                b'-' => {}
                _ => return None,
            }
        }
        Some((digits, decimal_places))
    }

    pub fn to_serde(self) -> serde_json::Number {
        let integer = self.to_i64().map(Into::into).or_else(|| self.0.parse::<u64>().ok().map(Into::into));
        let float = || serde_json::Number::from_f64(self.to_f64().clamp(f64::MIN, f64::MAX));
        integer.or_else(float).unwrap_or_else(|| 0.into())
    }

    /// Whether a JavaScript number can represent the literal. Excess decimal places may be rounded, as in
    /// `JSON.parse`, unless rounding produces an integer that differs from the literal.
    #[inline]
    pub fn is_js_safe(self) -> bool {
        (self.0.len() <= SAFE_DIGITS && self.0.bytes().all(|byte| byte < b'E'))
            || self.is_long_literal_js_safe()
    }

    #[cold]
    fn is_long_literal_js_safe(self) -> bool {
        let value = self.to_f64();
        if self.is_integer_literal() {
            value.abs() <= MAX_SAFE_INTEGER
        } else {
            value.is_finite() && (value.fract() != 0.0 || self.round_trips_through_f64())
        }
    }

    /// Whether the `f64` value formats with the same significant digits as the literal.
    pub fn round_trips_through_f64(self) -> bool {
        fn get_significant_digits(literal: &str) -> String {
            let mantissa = literal.bytes().take_while(|byte| *byte < b'E').filter(u8::is_ascii_digit);
            mantissa.map(char::from).collect::<String>().trim_matches('0').to_owned()
        }
        self.decode_short().is_some()
            || get_significant_digits(self.0) == get_significant_digits(&self.format_as_f64())
    }

    fn format_as_f64(self) -> String {
        serde_json::Number::from_f64(self.to_f64()).map_or_else(String::new, |float| float.to_string())
    }
}

impl PartialEq for Number<'_> {
    fn eq(&self, other: &Self) -> bool {
        // Two long identifiers can round to the same `f64`.
        self.0 == other.0 || (self.to_f64() == other.to_f64() && self.is_js_safe() && other.is_js_safe())
    }
}

/// Returns the end of the JSON number that starts at `offset`, or `None` if it is malformed.
#[inline(always)]
pub(super) fn find_number_end(bytes: &[u8], mut offset: usize) -> Option<usize> {
    let skip_digits = |start: usize| {
        let mut end = start;
        while bytes.get(end).is_some_and(u8::is_ascii_digit) {
            end += 1;
        }
        (end > start).then_some(end)
    };
    offset += usize::from(bytes.get(offset) == Some(&b'-'));
    offset = if bytes.get(offset) == Some(&b'0') { offset + 1 } else { skip_digits(offset)? };
    if bytes.get(offset) == Some(&b'.') {
        offset = skip_digits(offset + 1)?;
    }
    if let Some(b'e' | b'E') = bytes.get(offset) {
        offset = skip_digits(offset + 1 + usize::from(matches!(bytes.get(offset + 1), Some(b'+' | b'-'))))?;
    }
    Some(offset)
}
