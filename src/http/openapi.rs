//! Completes the generated OpenAPI document with what is true of every route, and mounts each
//! route where the document says it is, so that the two cannot disagree.

use axum::Router;
use axum::handler::Handler;
use axum::routing::{MethodFilter, on};
use utoipa::openapi::path::{Operation, ParameterBuilder, ParameterIn};
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityRequirement, SecurityScheme};
use utoipa::openapi::{Content, Header, OpenApi, Ref, RefOr, Required, ResponseBuilder};
use utoipa::{PartialSchema, ToSchema};

use super::paging::TOTAL_HEADER;
use super::service::Service;
use crate::wire::ErrorBody;

pub(super) const PREFIX: &str = "/api/v1";

/// Adds the prefix, the token, the error shape, the asset parameter and the paging headers.
pub(super) fn complete(mut document: OpenApi) -> OpenApi {
    for (path, mut item) in std::mem::take(&mut document.paths.paths) {
        for operation in [&mut item.get, &mut item.post, &mut item.patch].into_iter().flatten() {
            describe(operation, &path);
        }
        document.paths.paths.insert(format!("{PREFIX}{path}"), item);
    }
    let components = document.components.get_or_insert_default();
    components.add_security_scheme("token", SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer)));
    components.schemas.insert(ErrorBody::name().into_owned(), ErrorBody::schema());
    document.security = Some(vec![SecurityRequirement::new("token", [""; 0])]);
    document
}

fn describe(operation: &mut Operation, path: &str) {
    let error = Content::new(Some(Ref::from_schema_name(ErrorBody::name())));
    let failure = ResponseBuilder::new().description("Any failure").content("application/json", error);
    operation.responses.responses.insert("default".to_owned(), failure.build().into());

    let parameters = operation.parameters.get_or_insert_default();
    if path.contains("{guid}") {
        let asset = ParameterBuilder::new()
            .name("guid")
            .parameter_in(ParameterIn::Path)
            .required(Required::True)
            .description(Some("A GUID in any spelling, or a percent-encoded path from the project root."))
            .schema(Some(String::schema()));
        parameters.insert(0, asset.build().into());
    }
    let is_paged =
        parameters.iter().any(|parameter| matches!(parameter, RefOr::T(parameter) if parameter.name == "offset"));
    if is_paged && let Some(RefOr::T(success)) = operation.responses.responses.get_mut("200") {
        for (name, meaning) in
            [(TOTAL_HEADER, "The length of the whole list."), ("link", "The next page, if there is one.")]
        {
            let mut header = Header::default();
            header.description = Some(meaning.to_owned());
            success.headers.insert(name.to_owned(), header.into());
        }
    }
}

/// Routes to `handler` the operation that has its `name`.
pub(super) fn mount<T: 'static>(
    mut router: Router<Service>,
    document: &OpenApi,
    name: &str,
    handler: impl Handler<T, Service>,
) -> Router<Service> {
    for (path, item) in &document.paths.paths {
        for (method, operation) in
            [(MethodFilter::GET, &item.get), (MethodFilter::POST, &item.post), (MethodFilter::PATCH, &item.patch)]
        {
            if operation.as_ref().is_some_and(|operation| operation.operation_id.as_deref() == Some(name)) {
                router = router.route(path, on(method, handler.clone()));
            }
        }
    }
    router
}
