"""The pages for people. They call the same use cases as the API, under the same roles."""
