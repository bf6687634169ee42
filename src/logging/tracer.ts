import {
  type Attributes,
  defaultTextMapGetter,
  defaultTextMapSetter,
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  trace,
} from '@opentelemetry/api';
import { setGlobalErrorHandler, W3CTraceContextPropagator } from '@opentelemetry/core';
import { OTLPTraceExporter as JsonExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { OTLPTraceExporter as ProtobufExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import { detectResources, envDetector, resourceFromAttributes } from '@opentelemetry/resources';
import { BasicTracerProvider, BatchSpanProcessor } from '@opentelemetry/sdk-trace-base';
import { atMostEvery, waitAtMost } from '../waiting/waiting.ts';
import type { Logger } from './logger.ts';

const KINDS = { publish: SpanKind.PRODUCER, attempt: SpanKind.CLIENT };
/** A worker ends some thousands of spans a second. */
const BATCHES = { maxQueueSize: 16_384, scheduledDelayMillis: 1000 };
/** A collector that is away mustn't hold up a stop. */
const FLUSH_PATIENCE_MS = 2000;
const COMPLAINT_GAP_MS = 60_000;

export interface Span {
  /** For its children, in the W3C's form. */
  traceparent: string;
  /** `failure` is a fixed word, since a message can quote a payload. */
  end(attributes: Attributes, failure?: string): void;
}

/**
 * Import this file's value only if traces are on. It registers no instrumentation and no propagator, so nothing
 * can add a trace header to a delivery. The SDK reads its other `OTEL_*` variables itself.
 */
export class Tracer {
  readonly #provider: BasicTracerProvider;
  readonly #propagator = new W3CTraceContextPropagator();

  constructor(log: Logger) {
    const Exporter =
      process.env.OTEL_EXPORTER_OTLP_PROTOCOL === 'http/json' ? JsonExporter : ProtobufExporter;
    this.#provider = new BasicTracerProvider({
      resource: resourceFromAttributes({ 'service.name': 'hookwright' }).merge(
        detectResources({ detectors: [envDetector] }),
      ),
      spanProcessors: [new BatchSpanProcessor(new Exporter(), BATCHES)],
    });
    setGlobalErrorHandler(
      atMostEvery(COMPLAINT_GAP_MS, (error) => {
        const reason = typeof error === 'string' ? error : error.message || error.code;
        log.warn(
          { reason },
          'spans were lost: OTEL_EXPORTER_OTLP_ENDPOINT did not take them as OTLP over HTTP',
        );
      }),
    );
  }

  /** A `parent` that is missing or malformed starts a new trace. */
  start(name: keyof typeof KINDS, parent: string | null | undefined): Span {
    const carrier = { traceparent: parent };
    const context = this.#propagator.extract(ROOT_CONTEXT, carrier, defaultTextMapGetter);
    const span = this.#provider.getTracer('hookwright').startSpan(name, { kind: KINDS[name] }, context);
    this.#propagator.inject(trace.setSpan(ROOT_CONTEXT, span), carrier, defaultTextMapSetter);
    return {
      traceparent: String(carrier.traceparent),
      end(attributes, failure) {
        span.setAttributes({ ...attributes, 'error.type': failure });
        if (failure) span.setStatus({ code: SpanStatusCode.ERROR });
        span.end();
      },
    };
  }

  async close(): Promise<void> {
    await waitAtMost(
      FLUSH_PATIENCE_MS,
      this.#provider.shutdown().catch(() => {}),
    );
  }
}
