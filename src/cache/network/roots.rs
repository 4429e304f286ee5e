//! The certificate authorities that a team cache's certificate may come from.

use rustls::RootCertStore;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use ureq::tls::{Certificate, RootCerts};

use crate::cache::remote::{Failure, variable};
use crate::model::text;

/// A file of certificates, and the setting that named it.
pub(super) struct CaFile {
    pub setting: &'static str,
    pub path: String,
}

impl CaFile {
    pub fn from_variable(setting: &'static str) -> Option<Self> {
        variable(setting).map(|path| Self { setting, path })
    }

    /// The certificates in a PEM file, or the one in a DER file, as Windows exports by default.
    fn read(&self) -> Result<Vec<CertificateDer<'static>>, String> {
        let Self { setting, path } = self;
        let bytes =
            std::fs::read(path).map_err(|error| format!("{setting} names {path}, which cannot be read: {error}"))?;
        let mut found: Vec<_> = CertificateDer::pem_slice_iter(text::decode(&bytes).as_bytes()).flatten().collect();
        if found.is_empty() {
            found.push(bytes.into());
        }
        found.retain(|certificate| RootCertStore::empty().add(certificate.clone()).is_ok());
        if found.is_empty() {
            return Err(format!("{setting} names {path}, which holds no PEM or DER certificate"));
        }
        Ok(found)
    }
}

pub(super) struct Roots {
    pub certificates: RootCerts,
    /// What to change when a server's certificate comes from none of them.
    pub remedy: String,
}

impl Roots {
    /// For connections without TLS.
    pub fn none() -> Self {
        Self::new(&[], String::new())
    }

    /// Only those in `ASSETDB_CACHE_CA_FILE` if that is set; else Mozilla's, the system's and `aws_bundle`.
    pub fn load(aws_bundle: Option<CaFile>) -> Result<Self, Failure> {
        if let Some(file) = CaFile::from_variable("ASSETDB_CACHE_CA_FILE") {
            let remedy = "Put the certificate of the server's authority in that file, or unset the variable.";
            let certificates = file.read().map_err(|cause| Failure::lasting(cause, remedy))?;
            return Ok(Self::new(&certificates, format!("Only the file in {} is trusted. {remedy}", file.setting)));
        }

        // A bare container has no roots of its own, and Windows fetches most of its own only on demand.
        let mut certificates = webpki_root_certs::TLS_SERVER_ROOT_CERTS.to_vec();
        // This reads SSL_CERT_FILE and SSL_CERT_DIR in place of the system's store, if either is set.
        certificates.extend(rustls_native_certs::load_native_certs().certs);
        let mut remedy = "Add the server's certificate authority to the system's store, \
                          or name its file in SSL_CERT_FILE or ASSETDB_CACHE_CA_FILE."
            .to_owned();
        // Other programs share these settings, so a bad one matters only if the server is then not trusted.
        for file in [CaFile::from_variable("SSL_CERT_FILE"), aws_bundle].into_iter().flatten() {
            match file.read() {
                Ok(more) => certificates.extend(more),
                Err(cause) => remedy += &format!(" {cause}."),
            }
        }
        Ok(Self::new(&certificates, remedy))
    }

    fn new(certificates: &[CertificateDer], remedy: String) -> Self {
        let certificates = certificates.iter().map(|der| Certificate::from_der(der).to_owned());
        Self { certificates: certificates.into(), remedy }
    }
}
