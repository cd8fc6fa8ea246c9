//! Issues, their grouping, and all the messages that a model reads.

mod describe;
mod explain;
mod feedback;
mod issue;
mod issue_code;
mod library_issues;
pub mod messages;
mod model_messages;
mod render;

pub use describe::describe_node;
pub use explain::explain_failure;
pub use feedback::{FEEDBACK_LIMIT, FeedbackContext, FeedbackSubject, Rejection, WireLocation};
pub use issue::{Failure, Issue, IssueList, Reason};
pub use issue_code::IssueCode;
pub use library_issues::{LibraryIssue, merge_library_issues};
pub use model_messages::ModelMessageCode;
