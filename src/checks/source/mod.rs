//! The rules that read source and manifests. Each file looks at a [`Survey`], never at syn or a path on disk.

mod batch;
mod cache_hints;
mod capabilities;
mod client_answers;
mod client_headers;
mod client_requests;
mod connection_state;
mod cors;
mod error_codes;
mod headers;
mod http_streams;
mod manifests;
mod methods;
mod mrtr;
mod oauth;
mod registration;
mod repeated_effects;
mod report;
mod result_fields;
mod sdk_names;
mod server_results;
mod sessions;
mod tool_order;
mod verdict;
mod version_echo;
mod versions;

pub use verdict::verdict;

use crate::diagnostic::{Compat, Finding};
use crate::survey::Survey;
use report::Report;

const CHECKS: &[for<'a> fn(&Survey<'a>, &mut Report<'_, 'a>)] = &[
    batch::check,
    cache_hints::check,
    capabilities::check,
    client_answers::check,
    client_headers::check,
    client_requests::check,
    connection_state::check,
    cors::check,
    error_codes::check,
    headers::check,
    http_streams::check,
    manifests::check,
    methods::check,
    mrtr::check,
    oauth::check,
    registration::check,
    sdk_names::check,
    server_results::check,
    sessions::check,
    tool_order::check,
    version_echo::check,
    versions::check,
];

pub fn check(survey: &Survey<'_>, compat: Compat) -> Vec<Finding> {
    let mut report = Report::new(survey, compat);
    for check in CHECKS {
        check(survey, &mut report);
    }
    report.finish()
}
