//! The `iban` format.

/// Countries by the length of their IBANs, from the ISO 13616 registry.
const IBAN_LENGTHS: [(usize, &str); 17] = [
    (15, "NO"),
    (16, "BE"),
    (18, "DK FI FK FO GL NL SD"),
    (19, "MK SI"),
    (20, "AT BA EE KZ LT LU MN XK"),
    (21, "CH HR LI LV"),
    (22, "BG BH CR DE GB GE IE ME RS VA"),
    (23, "AE GI IL IQ OM SO TL"),
    (24, "AD CZ ES MD PK RO SA SE SK TN VG"),
    (25, "LY PT ST"),
    (26, "IS TR"),
    (27, "BI DJ FR GR IT MC MR SM"),
    (28, "AL AZ BY CY DO GT HN HU LB NI PL SV"),
    (29, "BR EG PS QA UA"),
    (30, "JO KW MU YE"),
    (31, "MT SC"),
    (32, "LC"),
];

/// Whether `text` is an IBAN in electronic form: uppercase letters and digits, the country's length, and a
/// valid mod 97 checksum. A country that is not in the table may have any length that the standard allows.
pub(super) fn is_iban(text: &str) -> bool {
    let [b'A'..=b'Z', b'A'..=b'Z', b'0'..=b'9', b'0'..=b'9', ..] = text.as_bytes() else { return false };
    let (prefix, account) = text.split_at(4);
    let country_entry = IBAN_LENGTHS.iter().find(|(_, countries)| countries.contains(&prefix[..2]));
    let remainder = account.bytes().chain(prefix.bytes()).try_fold(0, |remainder: u32, byte| match byte {
        b'0'..=b'9' => Some((remainder * 10 + u32::from(byte - b'0')) % 97),
        b'A'..=b'Z' => Some((remainder * 100 + u32::from(byte - b'A') + 10) % 97),
        _ => None,
    });
    // 00, 01 and 99 satisfy the checksum in place of 97, 98 and 02, but are never issued.
    country_entry.map_or(15..=34, |entry| entry.0..=entry.0).contains(&text.len())
        && !matches!(&prefix[2..], "00" | "01" | "99")
        && remainder == Some(1)
}
