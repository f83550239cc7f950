//! Numbers as bytes: floats little-endian, and counts in LEB128, since most are small.

pub fn put_count(mut count: u64, out: &mut Vec<u8>) {
    while count >= 0x80 {
        out.push(count as u8 | 0x80);
        count >>= 7;
    }
    out.push(count as u8);
}

pub fn take_count(bytes: &mut &[u8]) -> Option<u64> {
    let length = 1 + bytes.iter().take(10).position(|&byte| byte < 0x80)?;
    let digits = bytes.split_off(..length)?.iter().rev();
    Some(digits.fold(0, |count, &byte| count << 7 | u64::from(byte & 0x7f)))
}

pub fn put_floats(values: &[f64], out: &mut Vec<u8>) {
    out.extend(values.iter().flat_map(|value| value.to_le_bytes()));
}

pub fn take_floats<'a>(
    count: u64,
    bytes: &mut &'a [u8],
) -> Option<impl Iterator<Item = f64> + use<'a>> {
    let (floats, _) = bytes.split_off(..usize::try_from(count).ok()?.checked_mul(8)?)?.as_chunks();
    Some(floats.iter().map(|&float| f64::from_le_bytes(float)))
}
