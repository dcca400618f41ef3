"""From a spec and past applicants to a model version. Free to use floating point."""
