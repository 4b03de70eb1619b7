FROM python:3.11-slim
COPY . /source
RUN pip install --no-cache-dir --constraint /source/requirements.lock /source \
    && rm -rf /source \
    && useradd --uid 10001 --create-home chargewatch \
    && install -d -o chargewatch -m 700 /data
USER chargewatch
WORKDIR /data
ENV CHARGEWATCH_DATA_DIR=/data
ENTRYPOINT ["chargewatch"]
CMD ["worker"]
