FROM python:3.11-slim

RUN pip install --no-cache-dir uv
WORKDIR /src
ENV UV_PROJECT_ENVIRONMENT=/opt/ineq UV_NO_CACHE=1 PATH=/opt/ineq/bin:$PATH

# The libraries come first, so that a change to the code keeps their layer.
COPY pyproject.toml uv.lock ./
RUN uv sync --frozen --no-dev --no-install-project
COPY README.md ./
COPY dags dags
COPY plugins plugins
COPY sql sql
COPY ineq_core ineq_core
RUN uv sync --frozen --no-dev --no-editable

RUN useradd --uid 1000 --create-home ineq && install -d -o ineq /data
USER ineq
WORKDIR /data
EXPOSE 8080
CMD ["ineq", "up", "--all-interfaces"]
