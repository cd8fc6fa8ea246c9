//! Format checks that accept at least what the specification and Pydantic accept. They are for values that
//! another validator checks afterwards, so they reject only a string of the wrong kind.

use std::net::Ipv6Addr;

use super::FormatCheck;

pub(super) const FORMATS: &[FormatCheck] = &[
    ("date-time", is_date_time),
    ("date", is_date),
    ("time", is_time),
    ("duration", is_duration),
    ("uri", is_uri),
    ("uuid", is_uuid),
    ("email", is_email),
    ("ipv6", is_ipv6),
    // The client's regular expression syntax is unknown.
    ("regex", |_| true),
];

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Parses the first `width` bytes of `text` as a number up to `max`, and returns it with the remainder.
fn parse_field(text: &str, width: usize, max: u32) -> Option<(u32, &str)> {
    let (digits, rest) = text.split_at_checked(width).filter(|parts| is_digits(parts.0))?;
    Some((digits.parse().ok().filter(|number| *number <= max)?, rest))
}

/// Returns the text after a leading `YYYY-MM-DD`.
fn strip_date(text: &str) -> Option<&str> {
    let (year, rest) = parse_field(text, 4, 9999)?;
    let (month, rest) = parse_field(rest.strip_prefix('-')?, 2, 12)?;
    let day_count = match month {
        2 => 28 + u32::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    };
    let (day, rest) = parse_field(rest.strip_prefix('-')?, 2, day_count)?;
    (month > 0 && day > 0).then_some(rest)
}

/// Returns the text after a leading `HH:MM`, with optional seconds and fraction.
fn strip_clock_time(text: &str) -> Option<&str> {
    let (_, rest) = parse_field(text, 2, 23)?;
    let (_, rest) = parse_field(rest.strip_prefix(':')?, 2, 59)?;
    let Some(seconds) = rest.strip_prefix(':') else { return Some(rest) };
    let (_, rest) = parse_field(seconds, 2, 60)?;
    Some(
        rest.strip_prefix(['.', ','])
            .map_or(rest, |rest| rest.trim_start_matches(|c: char| c.is_ascii_digit())),
    )
}

/// Returns the text after a leading `+HH:MM` or `+HHMM`.
fn strip_utc_offset(text: &str) -> Option<&str> {
    let (_, rest) = parse_field(text.strip_prefix(['+', '-', '−'])?, 2, 23)?;
    Some(parse_field(rest.strip_prefix(':').unwrap_or(rest), 2, 59)?.1)
}

fn is_time(text: &str) -> bool {
    strip_clock_time(text)
        .is_some_and(|zone| matches!(zone, "" | "Z" | "z") || strip_utc_offset(zone) == Some(""))
}

fn is_unix_timestamp(text: &str) -> bool {
    text.parse().is_ok_and(f64::is_finite)
}

fn is_date_time(text: &str) -> bool {
    match strip_date(text) {
        Some(rest) => rest.is_empty() || rest.strip_prefix(['T', 't', ' ', '_']).is_some_and(is_time),
        None => is_unix_timestamp(text),
    }
}

/// Also accepts a date-time at midnight.
fn is_date(text: &str) -> bool {
    let is_midnight = |time: &str| time.get(1..6) == Some("00:00");
    is_date_time(text) && strip_date(text).is_none_or(|time| time.is_empty() || is_midnight(time))
}

/// Accepts ISO 8601 with a sign and fractions, and Python's `1 day, 2:30:00`.
fn is_duration(text: &str) -> bool {
    let text = text.strip_prefix(['+', '-']).unwrap_or(text);
    let consists_of =
        |text: &str, symbols: &str| text.chars().all(|c| c.is_ascii_digit() || symbols.contains(c));
    match text.strip_prefix('P') {
        Some(components) => {
            consists_of(components, "YMWDTHS.,") && text.contains(|c: char| c.is_ascii_digit())
        }
        None => {
            text.starts_with(|c: char| c.is_ascii_digit())
                && text.contains([':', 'd', 'D'])
                && consists_of(text, "daysDAYSZz:.,+- ")
        }
    }
}

/// Requires only a scheme, since a WHATWG URL parser escapes the other characters.
fn is_uri(text: &str) -> bool {
    text.trim_start_matches(|c| c <= ' ').split_once(':').is_some_and(|(scheme, _)| {
        scheme.starts_with(|c: char| c.is_ascii_alphabetic())
            && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.\t\n\r".contains(c))
    })
}

/// Also accepts a URN, braces, and no hyphens.
fn is_uuid(text: &str) -> bool {
    let text = text.strip_prefix("urn:uuid:").unwrap_or(text).trim_matches(['{', '}']);
    let digits = text.bytes().filter(|byte| *byte != b'-');
    digits.clone().count() == 32 && digits.into_iter().all(|byte| byte.is_ascii_hexdigit())
}

fn is_email(text: &str) -> bool {
    text.rsplit_once('@').is_some_and(|(local_part, domain)| !local_part.is_empty() && !domain.is_empty())
}

/// Also accepts a zone index.
fn is_ipv6(text: &str) -> bool {
    text.split_once('%').map_or(text, |parts| parts.0).parse::<Ipv6Addr>().is_ok()
}
