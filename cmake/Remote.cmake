# Reading URLs. libcurl is opened on first use, so only its header is needed.
require_library(CURL libcurl4-openssl-dev HEADER curl/curl.h)
require_library(EXPAT libexpat1-dev HEADER expat.h LIBRARY expat)
