//! `outdated-sdk`, and cargo features that turn a retired feature on.

use super::Report;
use crate::diagnostic::rule;
use crate::project::manifest::Dependency;
use crate::project::packages::TargetKind;
use crate::project::sdk;
use crate::protocol::revision;
use crate::rust::SdkUse;
use crate::survey::Survey;

pub fn check<'a>(survey: &Survey<'a>, report: &mut Report<'_, 'a>) {
    let target = &survey.krate.target;
    let counts = |it: &&Dependency| target.kind == TargetKind::Main && (!it.dev || survey.program.include_tests);
    for dependency in target.dependencies.iter().filter(counts) {
        let Some(sdk) = sdk::named(&dependency.package) else { continue };
        let used = SdkUse { sdk, dependency: Some(dependency), version: dependency.version() };
        if used.speaks_modern() == Some(false) {
            outdated(survey, &used, dependency, report);
        }
        features(&used, dependency, report);
    }
}

fn outdated<'a>(survey: &Survey<'a>, used: &SdkUse<'_>, dependency: &Dependency, report: &mut Report<'_, 'a>) {
    let message = match dependency.features.iter().find(|(feature, _)| used.sdk.legacy_features.contains(feature)) {
        Some((feature, _)) => format!("{used} with the `{feature}` feature cannot speak {}", revision::MODERN),
        None => format!("{used} cannot speak {}", revision::MODERN),
    };
    let side = [(&survey.server, crate::protocol::Side::Server), (&survey.client, crate::protocol::Side::Client)];
    let mut sides = side.into_iter().filter(|(speaker, _)| speaker.is_some()).map(|(_, side)| side);
    let only_side = sides.next().filter(|_| sides.next().is_none());
    let finding = report.add_at("outdated-sdk", dependency.declared.location(), only_side, String::new(), message);
    finding.set_help(&used.sdk.upgrade);
    if let Some(inherited) = &dependency.inherited {
        finding.relate(inherited.location(), "the version is set here");
    }
}

fn features(used: &SdkUse<'_>, dependency: &Dependency, report: &mut Report<'_, '_>) {
    for rule in rule::all() {
        let triggers = || rule.triggers.sdk.iter().filter(|trigger| trigger.sdks.contains(&used.sdk.name));
        let is_trigger = |(feature, _): &&(String, _)| triggers().any(|trigger| trigger.features.contains(feature));
        let Some((feature, place)) = dependency.features.iter().find(is_trigger) else { continue };
        // A workspace's manifest is not this crate's to report on.
        let own = if place.file.path == dependency.declared.file.path { place } else { &dependency.declared };
        let message = format!("the `{feature}` feature of {} turns on {}", used.sdk.name, rule.triggers.feature);
        report.add_at(&rule.name, own.location(), None, String::new(), message);
    }
}
