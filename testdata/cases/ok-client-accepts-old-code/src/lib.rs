use rmcp::{model::ErrorCode, ServiceError};

pub fn is_missing(error: &ServiceError) -> bool {
    matches!(error, ServiceError::McpError(e) if e.code == ErrorCode::RESOURCE_NOT_FOUND || e.code == ErrorCode::INVALID_PARAMS)
}
