-- For psql 15 or later. The migration grants these roles their rights.
\getenv service SERVICE_PASSWORD
\getenv fairness FAIRNESS_PASSWORD
CREATE ROLE lendglass_service LOGIN PASSWORD :'service';
CREATE ROLE lendglass_fairness LOGIN PASSWORD :'fairness';
