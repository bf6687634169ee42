<?php
// Receives webhooks in the `custas` profile. Needs PHP 8, and no packages.
//
//   WEBHOOK_SECRET=whsec_… php -S 127.0.0.1:3000 examples/receiver.php
//
// It runs as it is under PHP-FPM. PHP serves no TLS, so put a web server in front of it for HTTPS.

declare(strict_types=1);

const TOLERANCE_SECONDS = 5 * 60;

function isAuthentic(string $secret, string $body): bool
{
    $timestamp = $_SERVER['HTTP_CUSTAS_TIMESTAMP'] ?? '';
    $expected = 'v1=' . hash_hmac('sha256', "$timestamp.$body", $secret);
    return abs(time() - (int) $timestamp) <= TOLERANCE_SECONDS
        && hash_equals($expected, $_SERVER['HTTP_CUSTAS_SIGNATURE'] ?? '');
}

// Keeps each event as a file in INBOX_DIR, for a job to work through later: the sender waits ten
// seconds at most. In production, use a database table with a unique event id.
function storeIfNew(string $secret, string $eventId, string $body): bool
{
    $inbox = getenv('INBOX_DIR') ?: sys_get_temp_dir() . '/webhooks-' . hash_hmac('sha256', 'inbox', $secret);
    is_dir($inbox) || @mkdir($inbox, 0700, true);
    $file = "$inbox/" . hash('sha256', $eventId) . '.json';
    $draft = "$inbox/." . bin2hex(random_bytes(8));
    // link() fails if the name is taken, so of two copies that race, exactly one is new.
    $isNew = file_put_contents($draft, $body) === strlen($body) && @link($draft, $file);
    @unlink($draft);
    return $isNew || (file_exists($file) ? false : throw new RuntimeException("Cannot write to $inbox."));
}

function answer(int $status, string $logLine): void
{
    file_put_contents('php://stdout', "$logLine\n");
    http_response_code($status);
}

// Until the event is safe, any error must make the sender try again.
http_response_code(500);

$secret = getenv('WEBHOOK_SECRET') ?: throw new RuntimeException("Set WEBHOOK_SECRET to the endpoint's secret.");
// The bytes as they arrived. JSON that was decoded and encoded again won't verify.
$body = file_get_contents('php://input');

if (isAuthentic($secret, $body)) {
    // Arrays, not objects: a PHP object can't hold every JSON key.
    $event = json_decode($body, true, flags: JSON_THROW_ON_ERROR | JSON_BIGINT_AS_STRING);
    $outcome = storeIfNew($secret, $event['id'], $body) ? 'verified' : 'duplicate';
    answer(204, "{$event['id']} $outcome {$event['type']}");
} else {
    // Anyone can write this header, so it is good for a log line and nothing more.
    answer(401, preg_replace('/[^\w:-]/', '?', $_SERVER['HTTP_CUSTAS_EVENT_ID'] ?? '-') . ' rejected');
}
