//@ rmcp = "=3.17.1"
use rmcp::model::ContextInclusion;

fn is_wide(asked: ContextInclusion) -> bool {
    matches!(asked, ContextInclusion::ThisServer | ContextInclusion::AllServers)
}
