//! The code that handles `initialize` and `notifications/initialized`.

use crate::protocol::method;
use crate::rewrite::Decline;
use crate::rust::{Kind, Node};
use crate::survey::{Action, Survey, name_has};

/// How many calls deep a handler's own code is looked for.
const DEPTH: usize = 4;

pub struct Handshake<'a> {
    /// The branches that answer `initialize`.
    pub branches: Vec<Node<'a>>,
    /// Every node that they may run.
    pub code: Vec<Node<'a>>,
    /// The parts of the program that only `initialize` runs.
    pub opening: Vec<Node<'a>>,
    /// The parts that only the notification runs.
    pub closing: Vec<Node<'a>>,
}

impl<'a> Handshake<'a> {
    pub fn find(survey: &Survey<'a>) -> Result<Self, Decline> {
        let code_of = |branch: Node<'a>| survey.program.reached_nodes(branch, DEPTH);
        let describes =
            |branch: &Node<'a>| code_of(*branch).any(|it| name_has(it.name(), &["serverinfo", "initializeresult"]));
        let branches = survey.sites_of(method::INITIALIZE, Action::Dispatches).filter_map(|site| site.branch);
        let branches: Vec<Node<'a>> = branches.filter(describes).collect();
        if branches.is_empty() {
            return Err(Decline::new(
                "discovery is made from the `initialize` result, and no branch was found that builds it",
            ));
        }
        Ok(Self {
            code: branches.iter().flat_map(|branch| code_of(*branch)).collect(),
            opening: run_only_for(survey, method::INITIALIZE),
            closing: run_only_for(survey, method::INITIALIZED),
            branches,
        })
    }
}

/// The method's branches with their conditions, and the functions that nothing else calls.
fn run_only_for<'a>(survey: &Survey<'a>, method: &str) -> Vec<Node<'a>> {
    let program = survey.program;
    let mut own = Vec::new();
    for site in survey.sites_of(method, Action::Dispatches).chain(survey.sites_of(method, Action::Refuses)) {
        let Some((branch, choice)) = site.branch.and_then(|branch| Some((branch, branch.parent()?))) else { continue };
        match choice.kind() {
            Kind::Arm => own.push(choice),
            Kind::If if choice.child(Kind::Block) == Some(branch) => own.extend(choice.children().take(2)),
            _ => own.push(branch),
        }
    }
    let callees: Vec<Node<'a>> = own.iter().flat_map(|part| program.reach(*part, DEPTH).into_iter().skip(1)).collect();
    for function in callees {
        if program.callers(function).into_iter().all(|call| own.iter().any(|part| part.contains(call))) {
            own.push(function);
        }
    }
    own
}
