//! JSON-RPC error codes.

use std::ops::RangeInclusive;

pub const PARSE_ERROR: i64 = -32700;
pub const INVALID_REQUEST: i64 = -32600;
pub const METHOD_NOT_FOUND: i64 = -32601;
pub const INVALID_PARAMS: i64 = -32602;

pub const HEADER_MISMATCH: i64 = -32020;
pub const MISSING_CAPABILITY: i64 = -32021;
pub const UNSUPPORTED_VERSION: i64 = -32022;
/// The codes that identify a modern server.
pub const MODERN: [i64; 3] = [HEADER_MISMATCH, MISSING_CAPABILITY, UNSUPPORTED_VERSION];
/// Only the specification may define these.
pub const RESERVED: RangeInclusive<i64> = -32099..=-32020;

pub const RETIRED_RESOURCE_NOT_FOUND: i64 = -32002;
pub const RETIRED_URL_ELICITATION: i64 = -32042;
pub const DRAFT_HEADER_MISMATCH: i64 = -32001;
pub const DRAFT_MISSING_CAPABILITY: i64 = -32003;
pub const DRAFT_UNSUPPORTED_VERSION: i64 = -32004;

/// What a modern peer expects in place of a retired code. MRTR, not a code, replaces -32042.
pub fn replacement(retired: i64) -> Option<i64> {
    match retired {
        RETIRED_RESOURCE_NOT_FOUND => Some(INVALID_PARAMS),
        DRAFT_HEADER_MISMATCH => Some(HEADER_MISMATCH),
        DRAFT_MISSING_CAPABILITY => Some(MISSING_CAPABILITY),
        DRAFT_UNSUPPORTED_VERSION => Some(UNSUPPORTED_VERSION),
        _ => None,
    }
}
